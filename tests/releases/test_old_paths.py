"""The old paths of kariba_site/compat.py are for other people's code, never for ours."""

import re

import pytest

from kariba_site.compat import MOVED
from tests.support.server import ROOT

# These must name old paths, or were released and may not change.
EXEMPT = re.compile(r"kariba_site/compat\.py|tests/releases/|.*/migrations/")
OLD = {path.replace(":", ".") for path in MOVED}


def old_paths_in(text):
    """Reads text and not syntax, so that it finds a path in a setting or a script too."""
    paths = re.findall(r"\b(?:accounts|games|kariba_site)(?:\.\w+)+", text)
    for module, names in re.findall(r"from ([\w.]+) import (\([^)]*|.*)", text):
        paths += [f"{module}.{name}" for name in re.findall(r"(?<!as )\b\w+", names)]
    prefixes = {path.rsplit(".", cut)[0] for path in paths for cut in range(path.count("."))}
    return prefixes & OLD


def test_our_own_code_uses_no_old_path():
    folders = ("accounts", "games", "kariba_site", "tests")
    files = [path.relative_to(ROOT) for each in folders for path in ROOT.glob(f"{each}/**/*.py")]
    ours = [path for path in files if not EXEMPT.match(path.as_posix())]
    assert {path: old for path in ours if (old := old_paths_in((ROOT / path).read_text()))} == {}


def test_a_star_import_brings_the_old_names_too():
    missing = []
    for module, name in (path.split(":") for path in MOVED if ":" in path):
        exec(f"from {module} import *", imported := {})
        missing += [] if name in imported else [f"{module}:{name}"]
    assert missing == []


@pytest.mark.parametrize(
    "line",
    ["import games.log", "from games import (\n    access,\n    log,\n)", "'games.log.load'"],
)
def test_a_use_is_noticed(line):
    assert old_paths_in(line) == {"games.log"}
