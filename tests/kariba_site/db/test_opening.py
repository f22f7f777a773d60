"""A transaction whose first queries go to PostgreSQL together with its `BEGIN`."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import DataError, OperationalError, ProgrammingError

from kariba_site.db import timeouts
from tests.support.server import wait_for

LOCK, READ = "SELECT id FROM gate WHERE id = %s FOR UPDATE", "SELECT * FROM notes WHERE id = %s"
LOCK_AND_READ = [(LOCK, [1]), (READ, [1])]
AT_FIRST = [[(1,)], [(1, "old")]]


@pytest.fixture
def other(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("CREATE TABLE gate AS SELECT 1 AS id")
        connection.execute("CREATE TABLE notes AS SELECT 1 AS id, 'old'::text AS words")
        yield connection


@pytest.fixture
def database(connect, postgres_url, other):
    database = connect(postgres_url, seconds=30)
    database.set_autocommit(False)
    return database


def words(connection):
    return connection.execute("SELECT words FROM notes").fetchone()[0]


def note(database):
    database.cursor().execute("UPDATE notes SET words = 'new'")


@pytest.mark.parametrize(("end", "kept"), [("commit", "new"), ("rollback", "old")])
def test_what_follows_is_in_the_same_transaction(database, other, end, kept):
    assert database.begin_with(LOCK_AND_READ) == AT_FIRST
    note(database)
    assert words(other) == "old"
    with pytest.raises(psycopg.errors.LockNotAvailable):
        other.execute(f"{LOCK} NOWAIT", [1])
    getattr(database, end)()
    assert words(other) == kept


def test_the_second_query_sees_what_the_first_waited_for(database, other):
    database.inc_thread_sharing()
    with ThreadPoolExecutor(1) as pool:
        with other.transaction():
            other.execute(LOCK, [1])
            waiting = pool.submit(database.begin_with, LOCK_AND_READ)
            wait_for(lambda: other.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
            other.execute("UPDATE notes SET words = 'new'")
        assert waiting.result() == [[(1,)], [(1, "new")]]


@pytest.mark.parametrize("has_psycopgs_own", [True, False])
def test_a_rollback_causes_no_error_and_leaves_no_more_plans(database, other, has_psycopgs_own):
    for _ in range(3):
        assert database.begin_with(LOCK_AND_READ) == AT_FIRST
        for _ in range(8 * has_psycopgs_own):
            database.cursor_kept_for(READ).execute(READ, [1])
        database.rollback()
    database.connection.rollback = None  # only a missing plan would call it
    assert database.begin_with(LOCK_AND_READ) == AT_FIRST
    assert database.cursor().execute("SELECT * FROM pg_prepared_statements").rowcount == 2


def test_plans_that_were_dropped_are_made_again(database):
    database.begin_with(LOCK_AND_READ)
    database.cursor().execute("DEALLOCATE ALL")
    database.commit()
    assert database.begin_with(LOCK_AND_READ) == AT_FIRST


def test_a_migration_that_changes_a_column_fails_one_transaction_at_most(database, other):
    database.begin_with(LOCK_AND_READ)
    database.commit()
    other.execute("ALTER TABLE notes ALTER words TYPE varchar(9)")
    with pytest.raises(Exception, match="cached plan must not change result type"):
        database.begin_with(LOCK_AND_READ)
    database.rollback()
    assert database.begin_with(LOCK_AND_READ) == AT_FIRST


def test_after_a_failure_before_the_begin_nothing_commits_by_itself(database, other):
    with pytest.raises(ProgrammingError):
        database.begin_with([("SELECT no_such_column + %s", [1])])
    note(database)
    assert words(other) == "old"


def test_a_value_stays_a_value(database, other):
    with pytest.raises(DataError):
        database.begin_with([(LOCK, ["1'); UPDATE notes SET words = 'new'; COMMIT; --"])])
    assert words(other) == "old"


def test_the_wait_for_a_lock_has_the_time_limit(connect, postgres_url, other):
    database = connect(postgres_url, seconds=0.2)
    database.set_autocommit(False)
    with other.transaction():
        other.execute(LOCK, [1])
        with pytest.raises(OperationalError) as caught:
            database.begin_with(LOCK_AND_READ)
    assert timeouts.ran_out(caught.value)
