"""The PostgreSQL backend, on connections of its own, straight and through PgBouncer."""

from datetime import UTC, datetime

import psycopg
import pytest
from django.db import InternalError, OperationalError

from kariba_site.db import timeouts
from tests.support.server import wait_for


@pytest.fixture
def pooled_url(pgbouncer, postgres_url):
    return pgbouncer.in_front_of(postgres_url)


def ask(database, sql):
    return database.cursor().execute(sql).fetchone()[0]


def ask_kept(database, sql, value):
    return database.cursor_kept_for(sql).execute(sql, [value]).fetchone()[0]


def test_a_straight_connection_keeps_its_plans_and_its_limit(connect, postgres_url):
    database = connect(postgres_url, seconds=30)
    assert [ask_kept(database, "SELECT %s + 1", 1) for _ in range(4)] == [2] * 4
    assert ask(database, "SELECT count(*) FROM pg_prepared_statements") == 1
    assert ask(database, "SHOW statement_timeout") == "30s"


def test_a_command_has_its_own_limit_and_may_idle_in_a_transaction(connect, postgres_url):
    command = connect(postgres_url, command_seconds=3600)
    assert ask(command, "SHOW statement_timeout") == "1h"
    assert ask(command, "SHOW idle_in_transaction_session_timeout") == "0"
    with pytest.raises(OperationalError) as caught:
        ask(command, "SET statement_timeout = 10; SELECT pg_sleep(600)")
    assert timeouts.ran_out(caught.value)


@pytest.mark.parametrize("pooler", [True, False])
def test_no_query_runs_with_anothers_parameters_behind_a_pooler(connect, pooled_url, pooler):
    adding, negating = connect(pooled_url, pooler=pooler), connect(pooled_url, pooler=pooler)
    for number in range(20):
        assert ask_kept(adding, "SELECT %s + 1", number) == number + 1
        assert ask_kept(negating, "SELECT 0 - %s", number) == -number


def test_behind_a_pooler_a_limit_lasts_for_its_transaction(connect, pooled_url):
    server, command = connect(pooled_url, pooler=True, seconds=30), connect(pooled_url, pooler=True)
    server.set_autocommit(False)
    assert ask(server, "SHOW statement_timeout") == "30s"
    assert ask(server, "SHOW idle_in_transaction_session_timeout") == "1min"
    server.commit()
    assert {ask(command, "SHOW statement_timeout") for _ in range(6)} == {"0"}


def test_behind_a_pooler_a_lone_statement_is_stopped_too(connect, pooled_url, postgres_url):
    with pytest.raises(OperationalError, match="silent"):
        ask(connect(pooled_url, pooler=True, seconds=1), "SELECT pg_sleep(600)")
    onlooker = connect(postgres_url)
    sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    wait_for(lambda: ask(onlooker, sleepers) == 0)


def test_behind_a_pooler_rows_are_iterated_with_no_cursor_in_the_session(connect, pooled_url):
    database = connect(pooled_url)
    with database.chunked_cursor() as cursor:
        cursor.execute("SELECT generate_series(1, 3)")
        assert {ask(database, "SELECT count(*) FROM pg_cursors") for _ in range(6)} == {0}
        assert cursor.fetchmany(5) == [(1,), (2,), (3,)]


def test_behind_a_pooler_times_are_in_utc_whatever_the_servers_zone(
    connect, pooled_url, postgres_url
):
    with psycopg.connect(postgres_url) as admin:
        admin.execute(f"ALTER DATABASE {admin.info.dbname} SET timezone = 'Europe/Sofia'")
    database = connect(pooled_url, pooler=True)
    with psycopg.connect(pooled_url, autocommit=True) as stranger:
        for _ in range(3):
            assert stranger.execute("SHOW timezone").fetchone() == ("Europe/Sofia",)
            noon = ask(database, "SELECT '2026-06-01 12:00'::timestamptz")
            assert (noon, noon.hour) == (datetime(2026, 6, 1, 12, tzinfo=UTC), 12)


def test_a_session_that_turns_read_only_is_left(connect, postgres_url):
    database = connect(postgres_url, seconds=30)
    database.set_autocommit(False)
    database.cursor().execute("SET default_transaction_read_only = on")
    database.commit()
    with pytest.raises(InternalError):  # a transaction is never moved to another session
        database.cursor().execute("CREATE TABLE notes ()")
    database.rollback()
    database.set_autocommit(True)
    database.cursor().execute("CREATE TABLE notes ()")
    assert ask(database, "SELECT count(*) FROM notes") == 0
