"""The export of a long history: by the route, by the worker, and ten at once beside a player."""

import asyncio
import json
import re
import time

import httpx
import psycopg

from tests.bench import copies, load, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row

TARGET_MB, AT_ONCE, SECONDS = 30, 10, 8
ROUTE, PAGE = "/api/v1/me/export", "/settings/export"


async def long_history(server, count):
    """Gives the tokens of two players who have so many finished matches, with four notices each."""
    [tokens] = await load.register_pairs(server.port, 1)
    pair = Pair(await Connection.open(server.port), tokens)
    await pair.start()
    while pair.view["status"] == "active":
        await pair.move()
    pair.connection.close()
    same = {"user_id": "user_id"}
    told = same | {"actor_id": "actor_id", "due_at": "NULL"}
    with psycopg.connect(server.env["DATABASE_URL"]) as database:
        copies.copy(database, "games_match", count - 1, join_code="'copy-' || n")
        copies.copy(database, "games_seat", count - 1, **same)
        copies.copy(database, "games_game", count - 1)
        copies.copy(database, "games_event", count - 1)
        last = f"at IS NOT NULL AND seq > {pair.view['seq'] - 8}"
        copies.copy(database, "notifications_notification", count - 1, where=last, **told)
        database.execute("ANALYZE")
    return tokens


def client_of(server, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.AsyncClient(base_url=server.url, headers=headers, timeout=None, trust_env=False)


async def send_form(client, path, **fields):
    answer = await client.post(
        path, data={"csrfmiddlewaretoken": client.cookies["csrftoken"], **fields}
    )
    assert answer.status_code == 302, answer.text


async def by_the_route(client):
    return (await client.get(ROUTE)).raise_for_status()


async def sign_in(client):
    name = (await client.get("/api/v1/me")).json()["username"]
    await client.get("/login")
    await send_form(client, "/login", username=name, password=load.PASSWORD)


async def by_the_page(client):
    await send_form(client, f"{PAGE}/new")
    link = None
    while not link:
        await asyncio.sleep(1)
        link = re.search(rf"{PAGE}/[-0-9a-f]{{36}}", (await client.get(PAGE)).text)
    return (await client.get(link[0])).raise_for_status()


async def read_and_drop(client):
    async with client.stream("GET", ROUTE) as answer:
        answer.raise_for_status()
        async for _ in answer.aiter_raw():
            pass


async def waits_of(pair):
    """The p50 and p99 of a pair's moves, in ms. An answer that is not 2xx raises."""
    waits, end = [], time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        waits.append(await pair.move())
        await asyncio.sleep(0.05)
    return [load.percentile_ms(waits, share) for share in (0.5, 0.99)]


def memory_row(measure, memory, figure):
    more = max(memory) - memory[0]
    return Row(
        measure, f"under {TARGET_MB} MB more", f"{more:.0f} MB more; {figure}", more < TARGET_MB
    )


async def export(quick):
    count = 300 if quick else 5000
    with rig.serve_on_postgres() as (server, _):
        first, second = await long_history(server, count)
        [others] = await load.register_pairs(server.port, 1)
        pair = Pair(await Connection.open(server.port), others)
        quiet = await waits_of(pair)
        pair.connection.close()
        async with client_of(server, others[0]) as client:  # what a first use loads is no cost
            await sign_in(client)
            await by_the_route(client)
            await by_the_page(client)
        for name, fetch in (("the route", by_the_route), ("the page", by_the_page)):
            async with client_of(server, first) as client:
                await sign_in(client)  # a password's hash takes memory of its own
                began = time.perf_counter()
                async with rig.memory_of(server) as memory:
                    file = await fetch(client)
            figure = f"{len(file.content) / 1e6:.0f} MB in {time.perf_counter() - began:.0f} s"
            assert len(json.loads(file.content)["matches"]) == count
            yield memory_row(f"An export of {count:,} matches, by {name}", memory, figure)

        async with client_of(server, second) as client, rig.memory_of(server) as memory:
            readers = [asyncio.create_task(read_and_drop(client)) for _ in range(AT_ONCE)]
            pair.connection = await Connection.open(server.port)
            busy = await waits_of(pair)
            pair.connection.close()
            for reader in readers:
                reader.cancel()
            ends = await asyncio.gather(*readers, return_exceptions=True)
        assert not [end for end in ends if isinstance(end, Exception)], ends
    figure = "another's moves: p50 {:.0f} ms, p99 {:.0f} ms; quiet: {:.0f} and {:.0f} ms"
    yield memory_row(f"{AT_ONCE} such exports at once", memory, figure.format(*busy, *quiet))
