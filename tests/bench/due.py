"""Many turns that fall due at one moment, in copies of a real match."""

import asyncio
import time

import psycopg

from tests.bench import load, rig
from tests.bench.load import Connection, Pair
from tests.bench.rig import Row

TARGET_SECONDS, TIMEOUT_SECONDS = 120, 130
MOVES_PLAYED = 25  # half a game, which the worker must replay
COLUMNS = """
    SELECT column_name, data_type FROM information_schema.columns
    WHERE table_name = %s AND is_identity = 'NO' AND is_generated = 'NEVER'
"""
APPLIED = "SELECT count(*) FROM games_match WHERE join_code LIKE 'copy-%%' AND turn = %s"


def copy_match(database, match_id, count):
    """Each copy has its own players and log, moved back in time so that its turn ends now."""
    shift = f"(SELECT now() - deadline FROM games_match WHERE id = '{match_id}')"

    def copy(table, where, **changes):
        columns = database.execute(COLUMNS, [table]).fetchall()
        values = {
            name: f'"{name}" + {shift}' if kind.startswith("timestamp") else f'"{name}"'
            for name, kind in columns
        } | changes
        names = ", ".join(f'"{name}"' for name in values)
        rows = f"{table}, generate_series(1, {count}) n WHERE {where}"
        database.execute(
            f"INSERT INTO {table} ({names}) SELECT {', '.join(values.values())} FROM {rows}"
        )

    def new(column):
        return f"md5({column}::text || n)::uuid"

    its, name = f"match_id = '{match_id}'", "username || '-' || n"
    with database.transaction():
        players = f"id IN (SELECT user_id FROM games_seat WHERE {its})"
        copy("accounts_user", players, id=new("id"), username=name, username_key=name)
        copy("games_match", f"id = '{match_id}'", id=new("id"), join_code="'copy-' || n")
        copy("games_seat", its, match_id=new("match_id"), user_id=new("user_id"))
        copy("games_game", its, match_id=new("match_id"))
        copy("games_event", its, match_id=new("match_id"))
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
