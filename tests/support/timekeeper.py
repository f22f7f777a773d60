"""Another process that applies timeouts on cue, for races with the web server."""

import subprocess
import time
from contextlib import contextmanager

# What a sweep does for one match, but without waiting for the deadline.
PROGRAM = """
import sys
from datetime import datetime
from games.clocks import timeouts

for line in sys.stdin:
    match, deadline = line.split()
    timeouts.time_out(match, datetime.fromisoformat(deadline))
    print("done", flush=True)
"""
STEP_SECONDS = 0.002  # by which the loser of a race starts the next one sooner


@contextmanager
def timekeeper(server):
    """Gives a function that times out the turn of a view."""
    with subprocess.Popen(
        [*server.program, "shell", "--no-imports", "--command", PROGRAM],
        cwd=server.folder,
        env=server.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def time_out(view):
            print(view["id"], view["deadline"], file=process.stdin, flush=True)
            assert process.stdout.readline() == "done\n"

        yield time_out


def after(seconds, call):
    time.sleep(max(0, seconds))
    return call()
