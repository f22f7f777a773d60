import subprocess
import sys

from tests.simulation.cluster import WEIGHTS
from tests.support.programs import need
from tests.support.server import ROOT


def test_nothing_is_lost_when_each_part_is_killed_and_the_clock_steps_in_the_middle_of_play():
    need("redis-server")
    options = f"--kills {len(WEIGHTS)} --moves 400 --pairs 6 --tournaments 4 --clock-errors 4"
    options += " --hurry --limit 600 --settle 180"  # only a fault waits for these
    command = [sys.executable, "-m", "tests.simulation", *options.split()]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)

    assert run.returncode == 0, run.stdout + run.stderr
    figures = dict(line.split(": ", 1) for line in run.stdout.splitlines() if ": " in line)
    assert int(figures["notices due"]) > 0
    assert int(figures["planned moves"]) > 0
    assert int(figures["Swiss tournaments"]) >= 3  # each group plays its first to the end
    assert int(figures["round robins"]) >= 1
    assert "no answer" in figures["answers"]
