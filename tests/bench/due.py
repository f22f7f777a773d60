"""Many turns that fall due at one moment, in copies of a real match."""

import asyncio
import time
from functools import partial

import psycopg

from tests.bench import copies, load, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row

TARGET_SECONDS, TIMEOUT_SECONDS = 120, 130
MOVES_PLAYED = 25  # half a game, which the worker must replay
APPLIED = "SELECT count(*) FROM games_match WHERE join_code LIKE 'copy-%%' AND turn = %s"


def copy_match(database, match_id, count):
    """Each copy has its own players and log, moved back in time so that its turn ends now."""
    shift = f"(SELECT now() - deadline FROM games_match WHERE id = '{match_id}')"
    copy = partial(copies.copy, database, count=count, shift=shift)
    its, name = f"match_id = '{match_id}'", "username || '-' || n"
    with database.transaction():
        players = f"id IN (SELECT user_id FROM games_seat WHERE {its})"
        copy("accounts_user", where=players, username=name, username_key=name)
        copy("games_match", where=f"id = '{match_id}'", join_code="'copy-' || n")
        for table in ("games_seat", "games_game", "games_event"):
            copy(table, where=its)
        database.execute("ANALYZE")


async def half_played(port, tokens):
    pair = Pair(await Connection.open(port), tokens, games=3)
    for _ in range(MOVES_PLAYED):
        await pair.move()
    pair.connection.close()
    return pair.view


async def due(quick):
    count, applied, waits = 300 if quick else 10_000, 0, []
    with (
        rig.serve_on_postgres() as (server, _),
        psycopg.connect(server.env["DATABASE_URL"], autocommit=True) as database,
    ):
        copied, playing = await load.register_pairs(server.port, 2)
        view = await half_played(server.port, copied)
        copy_match(database, view["id"], count)
        pair, began = Pair(await Connection.open(server.port), playing), time.perf_counter()
        while applied < count and time.perf_counter() - began < TIMEOUT_SECONDS:
            for _ in range(10):
                waits.append(await pair.move())
                await asyncio.sleep(0.1)
            [applied] = database.execute(APPLIED, [view["turn"] + 1]).fetchone()
        seconds = time.perf_counter() - began
        pair.connection.close()
    p50, p99 = (load.percentile_ms(waits, share) for share in (0.5, 0.99))
    figure = f"{applied:,} in {seconds:.0f} s; moves meanwhile: p50 {p50:.0f} ms, p99 {p99:.0f} ms"
    met = applied == count and seconds <= TARGET_SECONDS
    yield Row(f"{count:,} turns falling due together", "all within 2 minutes", figure, met)
