"""Moves a second, beside the peer and on SQLite, and what a long match does to a move."""

import asyncio
import time
from itertools import chain
from statistics import median

import psycopg

from tests.bench import load, peer, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row
from tests.simulation import audit

RUNS, SECONDS = 5, 5


def middle(speeds):
    return sorted(speeds)[len(speeds) // 2]


def with_range(speeds):
    return f"{middle(speeds)} (runs: {min(speeds)[0]:.0f} to {max(speeds)[0]:.0f})"


async def warmed_up(server):
    pairs = await load.register_pairs(server.port)
    await load.play(server.port, pairs, 1)
    return pairs


async def run(server, pairs, seconds, fetch=False):
    """Processor time says more than speed on a machine that has other work."""
    before, began = rig.cpu_seconds(server), time.perf_counter()
    speed = await load.play(server.port, pairs, seconds, fetch)
    moves = speed.moves_a_second * (time.perf_counter() - began)
    await asyncio.sleep(1)  # the worker's last notices must not slow the next run
    cpu_ms = 1000 * (rig.cpu_seconds(server) - before) / moves
    print(f"  Kariba: {speed}, {cpu_ms:.2f} ms of its processor time a move", flush=True)
    return speed


async def beside_the_peer(server, postgres, pairs, runs):
    """The ratio of the median runs, then our runs and the peer's."""
    ours, theirs = [], []
    with peer.serve(postgres.new_database()) as play:
        play(SECONDS)  # for its compiler to warm up
        for _ in range(runs):
            ours.append(await run(server, pairs, SECONDS))
            theirs.append(play(SECONDS))
            print(f"  the peer: {theirs[-1]}", flush=True)
    return middle(ours).moves_a_second / middle(theirs).moves_a_second, ours, theirs


async def moves(quick):
    with rig.serve_on_postgres() as (server, postgres):
        pairs = await warmed_up(server)
        ratio, ours, theirs = await beside_the_peer(server, postgres, pairs, 1 if quick else RUNS)
        assert not waiting_notices(server), "the worker fell behind"
    yield Row("Moves a second, the peer", "", with_range(theirs))
    figure = f"{ratio:.2f} times: {with_range(ours)}"
    yield Row("Moves a second, PostgreSQL", "1.5 times the peer", figure, ratio >= 1.5)


def waiting_notices(server):
    with psycopg.connect(server.env["DATABASE_URL"]) as database:
        _, notices = audit.unsettled(database)
    return notices


async def fetching(quick):
    with rig.serve_on_postgres() as (server, _):
        pairs = await warmed_up(server)
        speeds = [await run(server, pairs, 3, fetch=True) for _ in range(1 if quick else 3)]
    yield Row("Moves a second, fetching the view before each", "", with_range(speeds))


async def webhooks(quick):
    """The worker also posts each notice that is still current when it gets to it."""
    received = []

    async def receive(reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        received.append(await reader.readexactly(load.content_length(head)))
        writer.write(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
        writer.close()

    with rig.serve_on_postgres(KARIBA_WEBHOOK_ALLOW_PRIVATE="on") as (server, postgres):
        async with await asyncio.start_server(receive, "127.0.0.1", 0) as receiver:
            hook = {"url": f"http://127.0.0.1:{receiver.sockets[0].getsockname()[1]}/"}
            pairs, connection = await warmed_up(server), await Connection.open(server.port)
            for token in chain(*pairs):
                await connection.call("POST", "/me/webhooks", token, hook)
            connection.close()
            ratio, ours, _ = await beside_the_peer(server, postgres, pairs, 1 if quick else RUNS)
            left = waiting_notices(server)
    assert received, "no webhook arrived"
    figure = f"{ratio:.2f} times the peer: {with_range(ours)}; {len(received)} sent, {left} left"
    yield Row("Moves a second, with a webhook for every player", "", figure)


async def embedded(quick):
    with rig.serve() as server:
        pairs = await warmed_up(server)
        speeds = [await run(server, pairs, 3) for _ in range(1 if quick else RUNS)]
    figure, met = f"no error; {with_range(speeds)}", middle(speeds).p99_ms < 250
    yield Row("Moves a second, SQLite", "no error, p99 under 250 ms", figure, met)


async def ninth(quick):
    """The two matches take turns, so that a busy moment slows both."""
    first, last = [], []
    with rig.serve_on_postgres(KARIBA_RATE_LIMITS="off") as (server, _):
        [tokens] = await load.register_pairs(server.port, 1)
        connection = await Connection.open(server.port)
        for _ in range(1 if quick else 3):
            young, old = Pair(connection, tokens, games=9), Pair(connection, tokens, games=9)
            await old.start()
            while old.view["game"]["number"] < 9:
                await old.move()
            for _ in range(30):
                first.append(await young.move())
                last.append(await old.move())
        connection.close()
        short, long = await rig.inside(server, "replays", young.view["id"], old.view["id"])
    yield rig.growth("A move in game nine, against game one", median(first), median(last))
    figure = f"{1000 * long:.1f} ms in game nine, {1000 * short:.1f} ms in game one"
    yield Row("Replaying a log that a process does not remember", "", figure)
