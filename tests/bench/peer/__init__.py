"""The same game on boardgame.io, to measure beside. It needs Node, and npm the first time."""

import json
import os
import shutil
import subprocess
import sys
import zlib
from contextlib import contextmanager
from pathlib import Path

from tests.bench.load import Speed
from tests.support.programs import need

HERE = Path(__file__).parent
CACHE = Path.home() / ".cache" / "kariba-bench"


def modules():
    folder = CACHE / str(zlib.crc32((HERE / "package.json").read_bytes()))
    if not (folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(HERE / "package.json", folder)
        install = [need("npm"), "install", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run(install, cwd=folder, stdout=sys.stderr, check=True)
        (folder / "installed").touch()
    return folder / "node_modules"


@contextmanager
def serve(database_url):
    """Gives a function that plays for some seconds. The server stays up, so it stays warm."""
    env = os.environ | {"NODE_PATH": str(modules()), "NODE_ENV": "production"}
    env |= {"STORE": database_url, "PORT": "0"}
    node = need("node")

    def play(seconds):
        command = [node, HERE / "load.js", port, str(seconds)]
        output = subprocess.check_output(command, env=env, text=True, timeout=seconds + 60)
        return Speed(*json.loads(output.splitlines()[-1]).values())

    command = [node, HERE / "server.js"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline()
            assert line.startswith("listening "), "the peer did not start"
            port = line.split()[1]
            yield play
        finally:
            server.kill()
