"""What the server holds at rest, alone and with idle streams."""

import asyncio
import random
import time
from itertools import chain, cycle, islice

from tests.bench import load, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row

MATCHES_EACH = 10


async def open_stream(port, path, token):
    stream = await Connection.open(port)
    await stream.ask("GET", path, token)
    return stream


async def open_idle_streams(port, tokens, count):
    """Half are a user's own, and half are on waiting matches."""

    async def open_share(token):
        connection, streams = await Connection.open(port), []
        matches = [await connection.call("POST", "/matches", token) for _ in range(MATCHES_EACH)]
        for match in islice(cycle(matches), count // len(tokens) // 2):
            streams.append(await open_stream(port, f"/matches/{match['id']}/stream", token))
            streams.append(await open_stream(port, "/me/stream", token))
        connection.close()
        return streams

    return [each for share in await asyncio.gather(*map(open_share, tokens)) for each in share]


async def arrivals(port, tokens, moves=30):
    """The seconds from sending each move until the other end of a stream has it."""
    pair, waits, pauses = Pair(await Connection.open(port), tokens, games=3), [], random.Random(1)
    await pair.start()
    stream = await open_stream(port, f"/matches/{pair.view['id']}/stream", tokens[0])
    for _ in range(moves):
        await asyncio.sleep(pauses.uniform(0, 0.2))  # out of step with the poller
        sent = time.perf_counter()
        await pair.move()
        await stream.reader.readuntil(b"id: %d\n" % pair.view["seq"])
        waits.append(time.perf_counter() - sent)
    pair.connection.close()
    stream.close()
    return waits


async def streams(quick):
    with rig.serve_on_postgres(KARIBA_RATE_LIMITS="off") as (server, _):
        pairs = await load.register_pairs(server.port)
        await load.play(server.port, pairs, 1)
        alone = await load.play(server.port, pairs, 5)
        # Before the count, since a process keeps the memory in which it hashed passwords.
        readers = list(chain(*await load.register_pairs(server.port, 10)))
        before = rig.megabytes(server)
        opened = await open_idle_streams(server.port, readers, 200 if quick else 5000)
        waits = await arrivals(server.port, pairs[0])
        more = rig.megabytes(server) - before
        beside = await load.play(server.port, pairs, 5)
        assert not any(each.reader.at_eof() for each in opened), "a stream was closed"
        for stream in opened:
            stream.close()
    name = f"{len(opened):,} idle streams"
    yield Row(f"{name}: memory", "under 200 MB more", f"{more:.0f} MB more", more < 200)
    figure = f"p50 {load.percentile_ms(waits, 0.5):.0f} ms, slowest {1000 * max(waits):.0f} ms"
    yield Row(f"{name}: a move arrives", "within 100 ms", figure, max(waits) <= 0.1)
    figure = f"{beside.moves_a_second:.0f}, against {alone.moves_a_second:.0f} with none"
    yield Row(f"{name}: moves a second", "", figure)


async def idle(quick):
    seconds, began = 5 if quick else 15, time.perf_counter()
    with rig.serve() as server:
        first = time.perf_counter() - began
        server.stop()
        began = time.perf_counter()
        server.start().wait_until_ready()
        again = time.perf_counter() - began
        await asyncio.sleep(3)  # the workers may still be starting
        before = rig.cpu_seconds(server)
        await asyncio.sleep(seconds)
        share, held = (rig.cpu_seconds(server) - before) / seconds, rig.megabytes(server)
    figure = f"{first:.1f} s with a new database, then {again:.1f} s"
    yield Row("`kariba serve`: ready", "in 5 s", figure, max(first, again) <= 5)
    yield Row("`kariba serve`, idle: memory", "under 500 MB", f"{held:.0f} MB", held < 500)
    yield Row("`kariba serve`, idle: processor", "under 2% of a core", f"{share:.1%}", share < 0.02)
