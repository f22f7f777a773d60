"""No test runs on a Mac. These show only that the restart happens, once, with the right values."""

import json
import os
import subprocess

import pytest

from kariba_site.server.macos import FORK_SAFETY
from tests.support import installed

pytestmark = pytest.mark.processes

PROGRAM = """
import json, os, sys
from kariba_site.server import macos
sys.platform = sys.argv[1]
print(json.dumps({name: os.environ.get(name) for name in macos.FORK_SAFETY}), flush=True)
macos.restart_for_forking()
"""


def starts(platform, **env):
    command = [*installed.python(), "-c", PROGRAM, platform]
    outside = {name: value for name, value in os.environ.items() if name not in FORK_SAFETY}
    output = subprocess.check_output(command, env=outside | env, text=True, timeout=60)
    return [json.loads(line) for line in output.splitlines()]


def test_on_macos_the_command_starts_again_once_and_keeps_the_operators_value():
    _, second = starts("darwin", PGGSSENCMODE="require")
    assert second == FORK_SAFETY | {"PGGSSENCMODE": "require"}


def test_elsewhere_nothing_changes():
    assert starts("linux") == [dict.fromkeys(FORK_SAFETY)]
