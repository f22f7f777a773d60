"""A real server whose clock runs an hour fast, and is put right."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.simulation.wall_clock import HOUR, WallClock
from tests.support import installed
from tests.support.server import ROOT, Server, wait_for
from tests.support.turns import QUICK, begin, moment, timeouts


@pytest.mark.parametrize("restart", [False, True])
def test_turns_have_their_own_length_afterwards(tmp_path, restart):
    clock = WallClock(tmp_path)
    program = (*installed.python(), ROOT / "tests/simulation/patched.py")
    with Server(tmp_path, QUICK | clock.env | {"SIMULATION_PATCHES": ""}, program) as server:
        ana, bobo = server.player(), server.player()
        server.wait_until_ready()
        clock.set(HOUR)
        quick = begin(ana, bobo, turn_seconds=1, on_timeout="forfeit")
        wait_for(lambda: timeouts(ana, quick))
        meanwhile = begin(ana, bobo, turn_seconds=600, on_timeout="forfeit")
        if restart:
            assert server.stop() == 0
        clock.set(0)
        if restart:
            server.start()

        afterwards = begin(ana, bobo, turn_seconds=600, on_timeout="forfeit")
        quick = begin(ana, bobo, turn_seconds=3, on_timeout="forfeit")
        wait_for(lambda: timeouts(ana, quick))
        server.wait_until_ready()
        for match in (meanwhile, afterwards):
            left = moment(ana.view(match)["deadline"]) - datetime.now(UTC)
            assert timedelta(seconds=500) < left < timedelta(seconds=601)
