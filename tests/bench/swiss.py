"""A Swiss tournament of the largest size: its rounds, what they do to others, and its standings."""

import asyncio
import random
import time
from contextlib import asynccontextmanager
from statistics import median

import psycopg

from tests.bench import load, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row
from tests.support.server import wait_for

ROUND_SECONDS, PAGE_SECONDS = 10, 0.1
SWEEP_SECONDS = 1  # at the usual five, the wait for the next sweep would hide any other delay
MOVE_P99_MS = 100
QUIET_SECONDS, PAGE_REPEATS = 6, 15
PAGES = ("/tournaments/{}", "/tournaments/{}/standings", "/api/v1/tournaments/{}/standings")

STARTED = "SELECT count(*) FROM games_match WHERE tournament_id = %s AND round = %s"
SEATED = """
    SELECT match_id::text, array_agg(user_id::text ORDER BY number)
    FROM games_seat JOIN games_match ON games_match.id = match_id
    WHERE tournament_id = %s AND round = %s GROUP BY match_id"""
RUNNING = "SELECT count(*) FROM games_match WHERE turn_seconds = 1 AND status = 'active'"
TIMEOUTS = """
    SELECT extract(epoch FROM due.deadline)::float, extract(epoch FROM missed.at)::float
    FROM games_event due JOIN games_event missed USING (match_id)
    WHERE due.type = 'game_started' AND missed.payload ->> 'reason' = 'timed_out'"""


class Bystanders:
    """A pair who are in no tournament. They play on, and leave other matches to the clock."""

    def __init__(self):
        self.moves = []  # when each was sent, and when it was answered

    @asynccontextmanager
    async def playing(self, port):
        [tokens] = await load.register_pairs(port, 1)
        pair, done = Pair(await Connection.open(port), tokens), asyncio.Event()
        task = asyncio.create_task(self._play(pair, done))
        try:
            yield
        finally:
            done.set()
            await task
            pair.connection.close()

    async def _play(self, pair, done):
        while not done.is_set():
            await pair.connection.start_match(pair.tokens, turn_seconds=1, on_timeout="forfeit")
            for _ in range(5):
                seconds = await pair.move()
                self.moves.append((time.time() - seconds, time.time()))
                await asyncio.sleep(0.05)


class Field:
    """The tournament's players, whose matches each end with one of the two resigning."""

    def __init__(self, server, database, made):
        self.server, self.database, self.dice = server, database, random.Random(1)
        self.id, self.tokens, self.organiser = made["id"], made["tokens"], made["organiser"]
        self.cookies = made["cookies"]

    async def play_round(self, number):
        """Gives the times of the request that called for this round, and of its last start."""
        requests = [
            (f"/matches/{match}/resign", self.tokens[self.dice.choice(users)])
            for match, users in self.database.execute(SEATED, [self.id, number - 1])
        ] or [(f"/tournaments/{self.id}/start", self.tokens[self.organiser])]
        connection = await Connection.open(self.server.port)
        for request in requests[:-1]:
            await connection.call("POST", *request, {})
        before, began = rig.cpu_seconds(self.server), time.time()
        await connection.call("POST", *requests[-1], {})
        connection.close()
        await _until(self.database, STARTED, [self.id, number], len(self.tokens) // 2)
        ended, used = time.time(), rig.cpu_seconds(self.server) - before
        print(f"  round {number}: {ended - began:.1f} s, {used:.1f} s of processor", flush=True)
        return began, ended

    def page_seconds(self, page):
        token, waits = self.tokens[self.organiser], []
        is_api = page.startswith("/api")
        headers = {"Authorization": f"Bearer {token}"} if is_api else {"Cookie": self.cookies}
        before = rig.cpu_seconds(self.server)
        for _ in range(PAGE_REPEATS):
            answer = self.server.http.get(page.format(self.id), headers=headers)
            assert "entrant" in answer.raise_for_status().text, page
            waits.append(answer.elapsed.total_seconds())
        used = (rig.cpu_seconds(self.server) - before) / PAGE_REPEATS
        print(f"  {page.format('ID')}: {1000 * used:.0f} ms of processor", flush=True)
        return median(waits)


async def _until(database, query, arguments, count):
    def is_reached():
        return database.execute(query, arguments).fetchone() == (count,)

    await asyncio.to_thread(wait_for, is_reached)


def _waits_during(spans, waits):
    """The lengths of the `waits` that overlap any of the `spans`. All are pairs of times."""
    return [end - start for start, end in waits if any(start < b and a < end for a, b in spans)]


def _delays(moves, timeouts, busy, quiet):
    def p50_and_p99(spans):
        return [load.percentile_ms(_waits_during(spans, moves), share) for share in (0.5, 0.99)]

    def median_and_most(spans):
        return [each(_waits_during(spans, timeouts)) for each in (median, max)]

    then, usual = p50_and_p99(busy), p50_and_p99(quiet)
    figure = "p50 {:.0f} ms, p99 {:.0f} ms; quiet: {:.0f} and {:.0f} ms".format(*then, *usual)
    yield Row("A move meanwhile", f"p99 under {MOVE_P99_MS} ms", figure, then[1] < MOVE_P99_MS)
    then, usual = median_and_most(busy), median_and_most(quiet)
    figure = "p50 {:.1f} s late, at most {:.1f} s; quiet: {:.1f} and {:.1f} s".format(*then, *usual)
    met = then[1] <= usual[1] + SWEEP_SECONDS
    yield Row("A timeout meanwhile", "at most one sweep later than when quiet", figure, met)


async def swiss(quick):
    players, rounds = (100, 2) if quick else (500, 5)
    env = {"RATE_LIMITS": "off", "MIN_TURN_SECONDS": "1", "SWEEP_SECONDS": str(SWEEP_SECONDS)}
    with (
        rig.serve_on_postgres(**{f"KARIBA_{name}": env[name] for name in env}) as (server, _),
        psycopg.connect(server.env["DATABASE_URL"], autocommit=True) as database,
    ):
        field = Field(server, database, await rig.inside(server, "open_swiss", players, rounds))
        others = Bystanders()
        async with others.playing(server.port):
            began = time.time()
            await asyncio.sleep(QUIET_SECONDS)
            quiet = [(began, time.time() - 2 * SWEEP_SECONDS)]  # its timeouts are over by the start
            busy = [await field.play_round(number) for number in range(1, rounds + 1)]
        await _until(database, RUNNING, [], 0)
        timeouts = database.execute(TIMEOUTS).fetchall()
        first, *later = (ended - began for began, ended in busy)
        figure = f"{first:.1f} s for the first, {max(later):.1f} s for the slowest later one"
        name = f"A Swiss round for {players}, paired and started"
        yield Row(name, f"under {ROUND_SECONDS} s", figure, max(first, *later) < ROUND_SECONDS)
        for row in _delays(others.moves, timeouts, busy, quiet):
            yield row
        pages = [await asyncio.to_thread(field.page_seconds, page) for page in PAGES]
    figure = "{:.0f} ms for its page, {:.0f} ms for the full list, {:.0f} ms by the API"
    figure = figure.format(*(1000 * each for each in pages))
    yield Row(f"Its standings in round {rounds}", "under 100 ms", figure, max(pages) < PAGE_SECONDS)
