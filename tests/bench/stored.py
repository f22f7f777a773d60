"""What ten times as many stored matches do. Two servers take turns, so that noise hits both."""

import asyncio
import time
from statistics import median

from tests.bench import load, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row

OWN_MATCHES = 20
REPEATS = 200
PANEL_SECONDS = 0.3


async def filled(server, size):
    """The tokens of two players who have matches of their own."""
    [tokens] = await load.register_pairs(server.port, 1)
    pair = Pair(await Connection.open(server.port), tokens)
    for _ in range(OWN_MATCHES):
        await pair.start()
    while pair.view["status"] == "active":  # the log that `fill` copies
        await pair.move()
    pair.connection.close()
    await rig.inside(server, "fill", size)
    return tokens


def listing(path):
    async def seconds(pair):
        began = time.perf_counter()
        page = await pair.connection.call("GET", path, pair.tokens[0])
        assert page["results"], path
        return time.perf_counter() - began

    return seconds


async def stored(quick):
    sizes, repeats = ((2000, 4000), 20) if quick else ((10_000, 100_000), REPEATS)
    label = f"{sizes[1]:,} stored matches against {sizes[0]:,}"
    actions = {"A move": Pair.move, "My matches": listing("/matches")}
    actions["The lobby"] = listing("/lobby?limit=10")
    with (
        rig.serve_on_postgres(KARIBA_RATE_LIMITS="off") as (small, _),
        rig.serve_on_postgres(KARIBA_RATE_LIMITS="off") as (large, _),
    ):
        servers = small, large
        tokens = await asyncio.gather(*map(filled, servers, sizes))
        connections = [await Connection.open(server.port) for server in servers]
        pairs = list(map(Pair, connections, tokens))
        for name, action in actions.items():
            waits = [[await action(pair) for pair in pairs] for _ in range(repeats)]
            yield rig.growth(f"{name}, {label}", *map(median, zip(*waits, strict=True)))
        for connection in connections:
            connection.close()
        sweeps = await asyncio.gather(*(rig.inside(server, "idle_sweep") for server in servers))
        yield rig.growth(f"An idle sweep, {label}", *sweeps)
        seconds, path = await rig.inside(large, "slowest_list")
    name = f"The panel's slowest page, {sizes[1]:,} users and matches"
    figure = f"{1000 * seconds:.0f} ms: `/admin{path}`"
    yield Row(name, "under 300 ms", figure, seconds < PANEL_SECONDS)
