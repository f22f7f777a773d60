"""A day at 100,000 running matches: one move in each, as fast as it goes, with its mail."""

import asyncio
import os
import random
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_network
from math import inf
from pathlib import Path

import psycopg

from tests.bench import copies, load, rig
from tests.bench.load import Connection
from tests.bench.rig import Row
from tests.support.server import Server
from tests.support.services import Postgres, Redis
from tests.support.smtp import MailServer

MATCHES = 100_000
PEAK = 5 * 1_000_000 / (24 * 3600)  # moves a second, at a million matches and five times the mean
ADDRESSES = ip_network("198.18.0.0/15")  # one for each player, named only in a proxy's header
LARGE = ("games_event", "notifications_notification", "notifications_delivery")
DIGEST = "encode(sha256(('kariba_' || {})::bytea), 'hex')"  # a player's token is made of their id
TURNS = """
    SELECT m.id::text, s.user_id::text FROM games_match m
    JOIN games_seat s ON s.match_id = m.id AND s.number = m.to_move ORDER BY m.id
"""
COUNTS = """
    SELECT (SELECT count(*) FROM accounts_user), (SELECT sum(seq) FROM games_match),
           (SELECT count(*) FROM notifications_notification)
"""
DISK = "SELECT pg_database_size(current_database()), pg_current_wal_lsn() - '0/0'"
REMIND = """
    UPDATE notifications_notification SET due_at = now()
    WHERE user_id = ANY(%s::uuid[]) AND at IS NULL
"""
UNSENT = """
    SELECT (SELECT count(*) FROM notifications_notification WHERE due_at <= now())
         + (SELECT count(*) FROM notifications_delivery WHERE due_at IS NOT NULL)
"""
DELAYS = """
    SELECT extract(epoch FROM coalesce(d.finished_at, now()) - n.at)::float
    FROM notifications_notification n JOIN notifications_delivery d ON d.notification_id = n.id
    WHERE n.at >= %s
"""


class CountingMailServer(MailServer):
    """It neither parses nor keeps a mail, since it shares the machine with the server."""

    count = 0

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.count += 1
        return "250 OK"


def multiply(database, count):
    """Makes `count` of each match, with players of their own, and last moves spread over a day."""
    shift = f"interval '-1 day' * n / {count}"
    name, address = "username || '-' || n", "n || email"
    changes = {
        "accounts_user": {"username": name, "username_key": name, "email": address},
        "accounts_token": {"digest": DIGEST.format(copies.new_id("user_id"))},
        "games_match": {"join_code": "left(md5(join_code || n), 16)"},
    }
    database.execute("SET session_replication_role = replica")  # no checks of foreign keys
    with copies.unindexed(database, *LARGE):
        for table in (*changes, "games_seat", "games_game", *LARGE):
            copies.copy(database, table, count - 1, shift, **changes.get(table, {}))
    own = DIGEST.format("user_id")
    database.execute(f"UPDATE accounts_token SET digest = {own} WHERE digest != {own}")
    database.execute("VACUUM ANALYZE")  # now, so that it does not start during the measure
    database.execute("CHECKPOINT")


@contextmanager
def site():
    """A server that is not started yet, so that none of its processes has seen any match."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        mail = stack.enter_context(CountingMailServer())
        env = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        env |= {"EMAIL_URL": mail.url, "KARIBA_EMAIL_DELAY_SECONDS": "0"}
        env |= {"KARIBA_RATE_LIMITS": "on", "KARIBA_TRUSTED_PROXIES": "127.0.0.1"}
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = Server(folder, env)
        stack.push(server)
        database = stack.enter_context(psycopg.connect(env["DATABASE_URL"], autocommit=True))
        yield server, postgres, database, mail


def postgres_seconds(postgres):
    """The processor time of the cluster's processes, those that have ended included."""
    ticks, first = 0, str(postgres.process.pid)
    for pid in (first, *Path(f"/proc/{first}/task/{first}/children").read_text().split()):
        with suppress(FileNotFoundError, ProcessLookupError):
            stat = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, stat[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


class Traffic:
    """People who each open a match that waits for them, and make a random move in it."""

    def __init__(self, server, database):
        self.server, self.database = server, database
        self.turns, self.random = database.execute(TURNS).fetchall(), random.Random(1)
        self.fetches, self.moves, self.movers, self.ended = [], [], [], 0

    async def play(self, seconds):
        end = time.perf_counter() + seconds
        clients = asyncio.gather(*(self.client(end) for _ in range(load.MATCHES_AT_ONCE)))
        while not clients.done():
            await asyncio.wait([clients], timeout=1)
            # On a real day, the reminder of an answered turn falls due for each move that is made.
            movers, self.movers = self.movers, []
            await asyncio.to_thread(self.database.execute, REMIND, [movers])
        await clients

    async def client(self, end):
        connection = await Connection.open(self.server.port)
        while self.turns and time.perf_counter() < end:
            match, user = self.turns.pop()
            path, token, began = f"/matches/{match}", f"kariba_{user}", time.perf_counter()
            connection.headers = f"X-Forwarded-For: {ADDRESSES[len(self.turns)]}\r\n"
            view = await connection.call("GET", path, token)
            fetched, move = time.perf_counter(), self.random.choice(view["legal_moves"])
            view = await connection.call("POST", f"{path}/moves", token, move)
            self.fetches.append(fetched - began)
            self.moves.append(time.perf_counter() - fetched)
            self.movers.append(user)
            self.ended += view["status"] == "finished"
        connection.close()


async def unsent_after(database, seconds):
    """Waits so long at most for the mail to go, and gives how much is left."""
    end = time.perf_counter() + seconds
    while True:
        [left] = database.execute(UNSENT).fetchone()
        if not left or time.perf_counter() >= end:
            return left
        await asyncio.sleep(1)


def spread(seconds, unit=1, digits=0):
    p50, p99, most = (load.percentile_ms(seconds, share) / unit for share in (0.5, 0.99, 1))
    return f"p50 {p50:.{digits}f}, p99 {p99:.{digits}f}, at most {most:.{digits}f}"


async def run(matches, notices, seconds, patience):
    with site() as (server, postgres, database, mail):
        began = time.perf_counter()
        multiply(database, matches // await rig.inside(server, "running_matches", notices))
        print(f"  filled in {time.perf_counter() - began:.0f} s", flush=True)
        figure = "{:,} players, {:,} events, {:,} notices".format(
            *database.execute(COUNTS).fetchone()
        )
        size, wal = database.execute(DISK).fetchone()
        yield Row(f"A day at {matches:,} running matches", "", f"{figure}; {size / 1e9:.2f} GB")

        traffic = Traffic(server, database)
        server.start().wait_until_ready()
        [since] = database.execute("SELECT now()").fetchone()
        ours, theirs = rig.cpu_seconds(server), postgres_seconds(postgres)
        async with rig.memory_of(server, every=2) as memory:
            began = time.perf_counter()
            await traffic.play(seconds)
            played, behind = time.perf_counter() - began, await unsent_after(database, 0)
            left = await unsent_after(database, patience)
            settled = time.perf_counter() - began
        moves = len(traffic.moves)
        ours, theirs = rig.cpu_seconds(server) - ours, postgres_seconds(postgres) - theirs
        new_size, new_wal = database.execute(DISK).fetchone()
        delays = [delay for [delay] in database.execute(DELAYS, [since])]
        errors = [line for line in server.log.splitlines() if "Traceback" in line]

    figure = f"{moves / played:.0f} moves/s: {moves:,} in {played:.0f} s, {traffic.ended:,} final"
    target = f"{PEAK:.0f} a second, the peak of a million"
    yield Row("The day: a fetch and a move, uncached", target, figure, moves / played >= PEAK)
    figure = f"fetch {spread(traffic.fetches)} ms; move {spread(traffic.moves)} ms"
    yield Row(f"The day: waits of {load.MATCHES_AT_ONCE} clients", "", figure)
    figure = f"{mail.count:,} sent, {mail.count / settled:.0f} a second; {behind:,} behind at the "
    figure += f"last move, {left:,} left {settled - played:.0f} s later; "
    yield Row("The day: mail", "", f"{figure}late by {spread(delays, 1000, 1)} s")
    figure = f"{1000 * ours / moves:.1f} ms in Kariba, {1000 * theirs / moves:.1f} ms in PostgreSQL"
    yield Row("The day: processor for a fetch, a move and its mail", "", figure)
    yield Row("The day: memory", "", f"{memory[0]:.0f} MB at first, {max(memory):.0f} MB at most")
    figure = f"{(new_size - size) / moves:,.0f} bytes, and {(new_wal - wal) / moves:,.0f} of WAL"
    yield Row("The day: disk for a move", "", figure)
    assert not errors, errors[0]  # after the figures, which may have taken an hour
    assert left or mail.count >= moves, f"only {mail.count} mails came of {moves} moves"


def day(quick):
    """The first minute of the day, with a week's notices."""
    return run(MATCHES // 100 if quick else MATCHES, notices=7, seconds=60, patience=30)


def whole_day(quick):
    """Every move and every mail, with the notices of all the days for which they are kept."""
    return run(MATCHES // 100 if quick else MATCHES, notices=90, seconds=inf, patience=inf)
