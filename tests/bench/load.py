"""A load generator that is light enough to share a machine with the server."""

import asyncio
import json
import time
import uuid
from typing import NamedTuple

MATCHES_AT_ONCE = 16


class Connection:
    """Raw keep-alive HTTP to a server on loopback."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    @classmethod
    async def open(cls, port):
        return cls(*await asyncio.open_connection("127.0.0.1", port))

    def close(self):
        self.writer.close()

    async def ask(self, method, path, token, body=None):
        """Sends a request, and gives the head of its answer."""
        data = b"" if body is None else json.dumps(body).encode()
        head = (
            f"{method} /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Authorization: Bearer {token}\r\nContent-Length: {len(data)}\r\n\r\n"
        )
        self.writer.write(head.encode() + data)
        answer = await self.reader.readuntil(b"\r\n\r\n")
        assert answer.startswith(b"HTTP/1.1 2"), answer
        return answer

    async def call(self, method, path, token="", body=None):
        head = (await self.ask(method, path, token, body)).lower()
        length = int(head.split(b"content-length: ")[1].split(b"\r")[0])
        return json.loads(await self.reader.readexactly(length))

    async def register(self):
        account = {"username": f"bench-{uuid.uuid4().hex[:12]}", "password": "a long dry season"}
        return (await self.call("POST", "/auth/register", body=account))["token"]

    async def start_match(self, tokens):
        match = await self.call("POST", "/matches", tokens[0], {"games": 3})
        path = f"/matches/{match['id']}/join"
        return await self.call("POST", path, tokens[1], {"code": match["join_code"]})

    async def next_move(self, view, tokens):
        """The arguments of `call` for a legal move. The mover fetches the view, as players do."""
        path, token = f"/matches/{view['id']}", tokens[view["to_move"]]
        move = (await self.call("GET", path, token))["legal_moves"][0]
        return "POST", f"{path}/moves", token, move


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


async def play(port, pairs, seconds):
    """Each pair plays match after match, as fast as the server lets it."""
    began = time.perf_counter()
    each = await asyncio.gather(*(_play_until(port, pair, began + seconds) for pair in pairs))
    waits = [wait for waits in each for wait in waits]
    rate = len(waits) / (time.perf_counter() - began)
    return Speed(rate, percentile_ms(waits, 0.5), percentile_ms(waits, 0.99))


async def _play_until(port, tokens, end):
    connection, waits, view = await Connection.open(port), [], None
    while time.perf_counter() < end:
        if view is None or view["status"] != "active":
            view = await connection.start_match(tokens)
        move = await connection.next_move(view, tokens)
        sent = time.perf_counter()
        view = await connection.call(*move)
        waits.append(time.perf_counter() - sent)
    connection.close()
    return waits
