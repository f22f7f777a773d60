"""A load generator that is light enough to share a machine with the server."""

import asyncio
import json
import random
import time
import uuid
from typing import NamedTuple

MATCHES_AT_ONCE = 16
PASSWORD = "a long dry season"


def content_length(head):
    return int(head.split(b"content-length: ")[1].split(b"\r")[0])


class Connection:
    """Raw keep-alive HTTP to a server on loopback."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.headers = ""  # more lines for each request

    @classmethod
    async def open(cls, port):
        return cls(*await asyncio.open_connection("127.0.0.1", port))

    def close(self):
        self.writer.close()

    async def ask(self, method, path, token, body=None):
        """Sends a request, and gives the head of its answer."""
        data = b"" if body is None else json.dumps(body).encode()
        head = (
            f"{method} /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{self.headers}"
            f"Authorization: Bearer {token}\r\nContent-Length: {len(data)}\r\n\r\n"
        )
        self.writer.write(head.encode() + data)
        answer = await self.reader.readuntil(b"\r\n\r\n")
        assert answer.startswith(b"HTTP/1.1 2"), answer
        return answer

    async def call(self, method, path, token="", body=None):
        head = (await self.ask(method, path, token, body)).lower()
        return json.loads(await self.reader.readexactly(content_length(head)))

    async def register(self):
        account = {"username": f"bench-{uuid.uuid4().hex[:12]}", "password": PASSWORD}
        return (await self.call("POST", "/auth/register", body=account))["token"]

    async def start_match(self, tokens, games=1, **settings):
        """Gives the second player's view."""
        match = await self.call("POST", "/matches", tokens[0], {"games": games, **settings})
        path = f"/matches/{match['id']}/join"
        return await self.call("POST", path, tokens[1], {"code": match["join_code"]})


class Pair:
    """Two players on one connection, who play match after match."""

    def __init__(self, connection, tokens, games=1, fetch=False):
        self.connection, self.tokens, self.games, self.fetch = connection, tokens, games, fetch
        self.random, self.view, self.games_seen = random.Random(1), None, {}

    async def start(self):
        self.view = await self.connection.start_match(self.tokens, self.games)
        self.games_seen = {1: self.view["game"]}

    async def hand(self, seat):
        """From the seat's own last answer, unless that was before the deal."""
        seen = self.games_seen.get(seat)
        if self.fetch or not seen or seen["number"] != self.view["game"]["number"]:
            path = f"/matches/{self.view['id']}"
            seen = (await self.connection.call("GET", path, self.tokens[seat]))["game"]
        return seen["hand"]

    async def move(self):
        """Plays a random legal move, and gives the seconds from sending it to its answer."""
        if self.view is None or self.view["status"] != "active":
            await self.start()
        seat, path = self.view["to_move"], f"/matches/{self.view['id']}/moves"
        animal = self.random.choice(hand := await self.hand(seat))
        count = self.random.randint(1, hand.count(animal))
        move = {"turn": self.view["turn"], "animal": animal, "count": count}
        sent = time.perf_counter()
        self.view = await self.connection.call("POST", path, self.tokens[seat], move)
        self.games_seen[seat] = self.view["game"]
        return time.perf_counter() - sent


class Speed(NamedTuple):
    moves_a_second: float
    p50_ms: float
    p99_ms: float

    def __str__(self):
        return "{:.0f} moves/s, p50 {:.0f} ms, p99 {:.0f} ms".format(*self)


def percentile_ms(seconds, share):
    return 1000 * sorted(seconds)[int(share * (len(seconds) - 1))]


async def register_pairs(port, count=MATCHES_AT_ONCE):
    connection = await Connection.open(port)
    pairs = [(await connection.register(), await connection.register()) for _ in range(count)]
    connection.close()
    return pairs


async def play(port, pairs, seconds, fetch=False):
    """Each pair plays as fast as the server lets it. An answer that is not 2xx raises."""
    began = time.perf_counter()
    each = await asyncio.gather(*(_play(port, pair, began + seconds, fetch) for pair in pairs))
    waits = [wait for waits in each for wait in waits]
    rate = len(waits) / (time.perf_counter() - began)
    return Speed(rate, percentile_ms(waits, 0.5), percentile_ms(waits, 0.99))


async def _play(port, tokens, end, fetch):
    pair, waits = Pair(await Connection.open(port), tokens, fetch=fetch), []
    while time.perf_counter() < end:
        waits.append(await pair.move())
    pair.connection.close()
    return waits
