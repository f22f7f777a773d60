"""What streams cost: `python -m tests.bench.streams`. It reads /proc, so it needs Linux.

It uses SQLite, or the database in DATABASE_URL, which it fills with players and matches.
"""

import argparse
import asyncio
import os
import random
import resource
import signal
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psycopg

from tests.bench import load
from tests.bench.load import Connection
from tests.support.server import KARIBA, ROOT, Server

WITHOUT_STREAMS = (sys.executable, "-m", "tests.bench.without_streams")
DATABASE_URL = os.environ.get("DATABASE_URL", "")
QUIET_SECONDS = 15  # one round of heartbeats, and one review
MATCHES_EACH = 10


def serve(folder, program):
    return Server(folder, {"DATABASE_URL": DATABASE_URL, "PYTHONPATH": str(ROOT)}, program)


async def open_stream(port, path, token):
    stream = await Connection.open(port)
    await stream.ask("GET", path, token)
    return stream


async def open_idle_streams(port, count):
    """Half are a user's own, and half are on waiting matches."""
    tokens = [token for pair in await load.register_pairs(port, 10) for token in pair]

    async def open_share(token):
        connection, streams = await Connection.open(port), []
        matches = [await connection.call("POST", "/matches", token) for _ in range(MATCHES_EACH)]
        for match in islice(cycle(matches), count // len(tokens) // 2):
            streams.append(await open_stream(port, f"/matches/{match['id']}/stream", token))
            streams.append(await open_stream(port, "/me/stream", token))
        connection.close()
        return streams

    return [each for share in await asyncio.gather(*map(open_share, tokens)) for each in share]


async def latency(port, tokens, moves=40):
    """From sending a move until the other end of a stream has it."""
    connection, waits, pauses = await Connection.open(port), [], random.Random(1)
    view = await connection.start_match(tokens)
    stream = await open_stream(port, f"/matches/{view['id']}/stream", tokens[0])
    for _ in range(moves):
        move = await connection.next_move(view, tokens)
        await asyncio.sleep(pauses.uniform(0, 0.05))  # out of step with the poller
        sent = time.perf_counter()
        view = await connection.call(*move)
        await stream.reader.readuntil(b"id: %d\n" % view["seq"])
        waits.append(time.perf_counter() - sent)
    connection.close()
    stream.close()
    return f"p50 {load.percentile_ms(waits, 0.5):.0f} ms, slowest {1000 * max(waits):.0f} ms"


async def footprint(server):
    """Of all the server's children, while nobody plays."""
    processes = [Path(f"/proc/{pid}") for pid in server.children()]
    before = sum(map(cpu_seconds, processes))
    await asyncio.sleep(QUIET_SECONDS)
    cpu = (sum(map(cpu_seconds, processes)) - before) / QUIET_SECONDS
    threads = sum(figure(each / "status", "Threads:") for each in processes)
    megabytes = sum(figure(each / "smaps_rollup", "Pss:") for each in processes) / 1024
    held = database_connections(processes)
    return f"{threads} threads, {held} connections, {megabytes:.0f} MB, {cpu:.1%} of a core"


def figure(file, label):
    return int(file.read_text().split(label)[1].split()[0])


def cpu_seconds(process):
    fields = (process / "stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def database_connections(processes):
    if not DATABASE_URL.startswith("postgres"):
        files = (file.resolve() for each in processes for file in (each / "fd").iterdir())
        return sum(file.name.endswith("-line") for file in files)  # one for each connection
    with psycopg.connect(DATABASE_URL) as connection:
        others = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
        return connection.execute(others).fetchone()[0]


async def play(server, pairs, seconds):
    """Processor time says more than speed on a machine that has other work."""
    processes = [Path(f"/proc/{pid}") for pid in server.children()]
    before, began = sum(map(cpu_seconds, processes)), time.perf_counter()
    speed = await load.play(server.port, pairs, seconds)
    moves = speed.moves_a_second * (time.perf_counter() - began)
    cpu = sum(map(cpu_seconds, processes)) - before
    return f"{speed}, {1000 * cpu / moves:.1f} ms of processor time a move"


async def warmed_up(server):
    pairs = await load.register_pairs(server.port)
    await load.play(server.port, pairs, 1)
    return pairs


async def measure(seconds, idle):
    with tempfile.TemporaryDirectory() as folder, serve(folder, WITHOUT_STREAMS) as server:
        pairs = await warmed_up(server)
        print("Streams absent:", await play(server, pairs, seconds))
    with tempfile.TemporaryDirectory() as folder, serve(folder, KARIBA) as server:
        pairs = await warmed_up(server)
        print("None open:", await play(server, pairs, seconds))
        print("  at rest:", await footprint(server))
        streams = await open_idle_streams(server.port, idle)
        print(f"{len(streams)} idle:", await play(server, pairs, seconds))
        print("  move to stream:", await latency(server.port, pairs[0]))
        print("  at rest:", await footprint(server))
        for stream in streams:
            stream.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="of play, for each figure")
    parser.add_argument("--idle", type=int, default=5000, help="streams to keep open")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server stops too
    asyncio.run(measure(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
