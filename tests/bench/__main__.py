"""Measures real processes on loopback, and prints one table. It needs Linux, for /proc."""

import argparse
import asyncio
import resource
import signal
import sys
import time
import traceback
from contextlib import aclosing

import pytest
import uvloop

from tests.bench import (
    club,
    crawl,
    day,
    due,
    export,
    moves,
    neighbour,
    phone,
    sending,
    stored,
    streams,
    swiss,
    waits,
)
from tests.bench.rig import Row

MEASURES = {
    each.__name__: each
    for each in (
        *(moves.moves, moves.fetching, moves.webhooks, moves.embedded, moves.ninth),
        *(stored.stored, due.due, streams.streams, streams.idle, waits.waits),
        *(club.club, swiss.swiss),
        phone.phone,
        crawl.crawl,
        neighbour.neighbour,
        sending.sending,
        *(export.export, day.day, day.whole_day),
    )
}
LIMIT_SECONDS = 200  # for each measure
LONGER = {"crawl": 600, "phone": 400, "neighbour": 600, "day": 600, "whole_day": None}
USUAL = [name for name in MEASURES if name != "whole_day"]
HEAD = "| Measure | Target | Figure | |\n| --- | --- | --- | --- |"


async def rows_of(name, quick):
    """A measure that fails gives a missed row, and the others still run."""
    rows, began = [], time.monotonic()
    try:
        async with (
            asyncio.timeout(LONGER.get(name, LIMIT_SECONDS)),
            aclosing(MEASURES[name](quick)) as found,
        ):
            async for row in found:
                rows.append(row)
                print(row, flush=True)
    except (Exception, pytest.skip.Exception, pytest.fail.Exception) as error:
        traceback.print_exc()
        rows.append(Row(name, "", f"failed: {error!r:.100}", met=False))
    print(f"  {name} took {time.monotonic() - began:.0f} s", flush=True)
    return rows


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=USUAL)
    parser.add_argument("--quick", action="store_true", help="fewer runs, and smaller sizes")
    options = parser.parse_args()
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers stop too
    rows = [row for name in options.only for row in uvloop.run(rows_of(name, options.quick))]
    print("", HEAD, *rows, sep="\n")
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main()
