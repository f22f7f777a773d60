"""Plays matches while processes are killed and the clock steps, and checks that nothing was lost.

It exits with 1 after a fault, and with 2 if the time limit came before the kills and moves.
"""

import argparse
import asyncio
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from tests.simulation.cluster import Cluster
from tests.simulation.patched import SABOTAGE
from tests.simulation.run import Simulation
from tests.support.receiver import Receiver

EXAMPLES = 3


def parse():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    for name, default, meaning in [
        ("kills", 200, "kill this often"),
        ("clock-errors", 24, "set the servers' clock wrong this often, and put it right"),
        ("moves", 100_000, "play at least this many"),
        ("seed", 1, "for the kills and the players' choices"),
        ("pairs", 18, "matches at once"),
        ("tournaments", 4, "tournaments at once"),
        ("limit", 1800, "seconds of play at most"),
        ("settle", 180, "seconds for clocks and notices afterwards, at most"),
    ]:
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{meaning} ({default})")
    parser.add_argument("--hurry", action="store_true", help="shorten leases and delivery retries")
    parser.add_argument(
        "--sabotage", nargs="+", default=[], choices=SABOTAGE, help="break the servers on purpose"
    )
    options = parser.parse_args()
    counts = options.kills, options.clock_errors, options.moves, options.tournaments
    if options.pairs < 1 or min(counts) < 0:
        parser.error("--pairs is at least 1, and the other counts are at least 0")
    return options


def simulate(options, folder):
    patches = [*options.sabotage, *(["hurry"] if options.hurry else [])]
    with (
        Receiver() as receiver,
        Cluster(folder, patches, steps=bool(options.clock_errors)) as cluster,
    ):
        cluster.start()
        return asyncio.run(Simulation(options, cluster, receiver).run())


def report(figures, faults):
    for name, figure in figures.items():
        print(f"{name}: {figure}")
    for name, found in faults.items():
        print(f"{name}: {len(found)}", *found[:EXAMPLES], sep="\n    ")


def main():
    options = parse()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no server is left behind
    folder = Path(tempfile.mkdtemp(prefix="kariba-simulation-"))
    print(f"Seed {options.seed}. The servers' logs are in {folder}, and stay after a fault.")
    figures, faults = simulate(options, folder)
    report(figures, faults)
    if any(faults.values()):
        print("FAILED")
        return 1
    shutil.rmtree(folder)
    if figures["kills"] < options.kills or figures["moves"] < options.moves:
        print("No fault, but the time limit ended the run early.")
        return 2
    print("No fault.")
    return 0


sys.exit(main())
