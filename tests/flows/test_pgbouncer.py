"""A real server, and its commands, behind the real PgBouncer in transaction mode."""

from contextlib import ExitStack
from functools import partial

import psycopg

from tests.support.server import Server, moves_of, race
from tests.support.services import PgBouncer
from tests.support.streams import listen

ADVICE = "KARIBA_DATABASE_POOLER=on"
LEFT_IN_THE_SESSION = """
    SELECT name FROM pg_settings WHERE source = 'session'
        AND name NOT IN ('TimeZone', 'client_encoding', 'application_name')  -- PgBouncer's own
    UNION ALL SELECT statement FROM pg_prepared_statements
    UNION ALL SELECT statement FROM pg_cursors WHERE name <> ''
    UNION ALL SELECT pg_listening_channels()
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
"""


def left_in_sessions(url):
    """Each open transaction keeps its session, so together they see them all."""
    with ExitStack() as stack:
        clients = [stack.enter_context(psycopg.connect(url)) for _ in range(PgBouncer.SESSIONS)]
        return [row for client in clients for row in client.execute(LEFT_IN_THE_SESSION)]


def play_side_by_side(site):
    tables = [site.match() for _ in range(3)]
    first, (ana, _) = tables[0]
    with listen(site, f"/matches/{first['id']}/stream", ana.headers) as stream:
        played = race([partial(list, moves_of(*table)) for table in tables])
        assert stream.until(ana.view(first)["seq"])[-1]["type"] == "match_finished"
    for moves, (match, players) in zip(played, tables, strict=True):
        assert len(players[0].events(match, "move_played")) == len(moves)
    assert ana.post("/matches/find", {}).is_success  # which takes an advisory lock
    site.wait_until_ready()
    assert "Traceback" not in site.log
    return first, ana


def test_with_the_setting_all_works_and_nothing_is_left_in_a_session(
    tmp_path, postgres, postgres_url, pgbouncer
):
    url = pgbouncer.in_front_of(postgres_url)
    with Server(tmp_path, {"DATABASE_URL": url, "KARIBA_DATABASE_POOLER": "on"}) as site:
        match, ana = play_side_by_side(site)
        assert left_in_sessions(url) == []
        assert site.command("backup", "site.backup").returncode == 0
        assert left_in_sessions(url) == []
        assert ADVICE not in site.log + site.command("doctor").stdout
        view = ana.view(match)

        site.stop()
        site.env["DATABASE_URL"] = url = pgbouncer.in_front_of(postgres.new_database())
        restored = site.command("restore", "site.backup")
        assert restored.returncode == 0, restored.stderr
        assert left_in_sessions(url) == []
        site.start()
        assert ana.view(match) == view


def test_without_the_setting_it_says_what_to_set_and_mixes_nothing_up(
    tmp_path, postgres_url, pgbouncer
):
    url = pgbouncer.in_front_of(postgres_url)
    with Server(tmp_path, {"DATABASE_URL": url}) as site:
        play_side_by_side(site)
        assert left_in_sessions(url) == []
        assert ADVICE in site.log
        assert ADVICE in site.command("doctor").stdout
