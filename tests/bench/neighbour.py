"""Calm players' moves when the site is quiet, and beside the worst neighbour that is allowed."""

import asyncio
import json
import time
from collections import Counter
from contextlib import closing
from itertools import cycle

from tests.bench import export, load, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row

CALM_PAIRS, PAUSE = 4, 0.1
# So many at once, each at most once in a period: just inside 1,200 and 600 requests a minute.
PAGES_AT_ONCE, SIGN_INS_AT_ONCE, PERIOD = 16, 8, 0.85
EXPORTS = 10  # all that an hour allows
# Quiet and busy spells take turns, so that a slow minute of the machine slows both.
ROUNDS, SPELL_SECONDS = 5, 15


class Neighbour:
    """One person, with a token and a session. Each request has a connection of its own."""

    def __init__(self, server, token):
        self.server, self.token, self.statuses = server, token, Counter()

    async def sign_in(self):
        async with export.client_of(self.server, self.token) as client:
            self.name = (await client.get("/api/v1/me")).json()["username"]
            self.match = (await client.get("/api/v1/matches")).json()["results"][0]["id"]
            await client.get("/login")
            await export.send_form(client, "/login", username=self.name, password=load.PASSWORD)
            self.session = client.cookies["sessionid"]

    def pages(self):
        match = f"/matches/{self.match}"
        paths = ["/inbox", "/", f"/users/{self.name}", "/leaderboard", match, f"{match}/replay"]
        routes = ["/matches?limit=100", f"{match}/record", f"{match}/events", "/schema"]
        return [
            *(f"GET {path} HTTP/1.1\r\nCookie: sessionid={self.session}" for path in paths),
            *map(self.route, routes),
        ]

    def route(self, path):
        return f"GET /api/v1{path} HTTP/1.1\r\nAuthorization: Bearer {self.token}"

    async def ask(self, head, body=""):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port)
        with closing(writer):
            rest = "Host: 127.0.0.1\r\nConnection: close\r\nAccept-Encoding: gzip"
            writer.write(f"{head}\r\n{rest}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            self.statuses[int((await reader.readline()).split()[1])] += 1
            while await reader.read(2**16):
                pass

    async def repeat(self, heads, body=""):
        for head in cycle(heads):
            await asyncio.gather(self.ask(head, body), asyncio.sleep(PERIOD))

    async def flood(self):
        pages = self.pages()
        password = json.dumps({"username": self.name, "password": load.PASSWORD})
        await asyncio.gather(
            *(self.repeat(pages[n:] + pages[:n]) for n in range(PAGES_AT_ONCE)),
            *(
                self.repeat(["POST /api/v1/auth/login HTTP/1.1"], password)
                for _ in range(SIGN_INS_AT_ONCE)
            ),
            *(self.ask(self.route("/me/export")) for _ in range(EXPORTS)),
        )


async def waits_of(pairs, seconds):
    """An answer that is not 2xx raises."""
    waits, end = [], time.perf_counter() + seconds

    async def play(number, pair):
        await asyncio.sleep(PAUSE * number / len(pairs))
        while time.perf_counter() < end:
            waits.append(await pair.move())
            await asyncio.sleep(PAUSE)

    await asyncio.gather(*(play(*each) for each in enumerate(pairs)))
    return waits


async def waits_beside(greedy, pairs, seconds):
    flood = asyncio.create_task(greedy.flood())
    waits = await waits_of(pairs, seconds)
    assert not flood.done(), flood.exception()
    flood.cancel()
    return waits


def p50_and_p99(waits):
    return [load.percentile_ms(waits, share) for share in (0.5, 0.99)]


async def beside(server, token, database, quick):
    greedy = Neighbour(server, token)
    await greedy.sign_in()
    for head in greedy.pages() * 4:  # so that each process has loaded their templates
        await greedy.ask(head)
    assert set(greedy.statuses) == {200}, greedy.statuses
    greedy.statuses.clear()
    calm = await load.register_pairs(server.port, CALM_PAIRS)
    pairs = [Pair(await Connection.open(server.port), tokens) for tokens in calm]
    rounds, seconds = (1, 6) if quick else (ROUNDS, SPELL_SECONDS)
    quiet, busy = [], []
    for _ in range(rounds):
        await rig.inside(server, "forget_rate_limits")  # or only the first round would have exports
        await waits_of(pairs, 2)
        quiet += await waits_of(pairs, seconds)
        busy += await waits_beside(greedy, pairs, seconds)
    quiet, busy = p50_and_p99(quiet), p50_and_p99(busy)
    for pair in pairs:
        pair.connection.close()
    assert set(greedy.statuses) <= {200, 201, 429}, greedy.statuses
    refused = greedy.statuses.pop(429, 0)
    figure = f"{busy[1] / quiet[1]:.2f} times: "
    figure += "p50 {:.0f} ms, p99 {:.0f} ms; quiet: {:.0f} and {:.0f} ms; ".format(*busy, *quiet)
    figure += f"the neighbour got {greedy.statuses.total()} answers and {refused} refusals"
    measure = f"A move beside the worst neighbour, {database}"
    return Row(measure, "p99 at most twice the quiet one", figure, busy[1] <= 2 * quiet[1])


async def neighbour(quick):
    with rig.serve_on_postgres() as (server, _):
        token, _ = await export.long_history(server, 100 if quick else 1000)
        yield await beside(server, token, "PostgreSQL", quick)
    with rig.serve() as server:
        [tokens] = await load.register_pairs(server.port, 1)
        pair = Pair(await Connection.open(server.port), tokens)
        await pair.start()
        while pair.view["status"] == "active":
            await pair.move()
        pair.connection.close()
        yield await beside(server, tokens[0], "SQLite", quick)
