import fcntl

import pytest
from django.db import DatabaseError, OperationalError
from django.db.utils import ConnectionHandler

from kariba_site.api.problems import as_refusal
from kariba_site.config.database import COMMAND_SECONDS
from kariba_site.config.environment import Environment
from kariba_site.db import timeouts


@pytest.fixture(params=["", "sqlite:///{}"], ids=["by default", "by URL"])
def database(request, tmp_path, django_db_blocker):
    file = tmp_path / "kariba.sqlite3"
    config = Environment({"URL": request.param.format(file)}).database("URL", file)
    with django_db_blocker.unblock():
        connection = ConnectionHandler({"default": config})["default"]
        yield connection
        connection.close()


def test_every_connection_syncs_each_commit_to_a_write_ahead_log(database):
    for _ in range(2):
        assert database.cursor().execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert database.cursor().execute("PRAGMA synchronous").fetchone() == (2,)  # FULL
        assert database.cursor().execute("PRAGMA fullfsync").fetchone() == (1,)
        database.close()


@pytest.mark.parametrize("end", ["commit", "rollback", "close"])
def test_a_writer_holds_the_line_until_its_transaction_ends(database, tmp_path, end):
    database.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    with (tmp_path / "kariba.sqlite3-line").open() as line:
        with pytest.raises(BlockingIOError):
            fcntl.flock(line, fcntl.LOCK_EX | fcntl.LOCK_NB)
        getattr(database, end)()
        fcntl.flock(line, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_damaged_file_is_an_outage(database, tmp_path):
    (tmp_path / "kariba.sqlite3").write_text("not a database" * 100)
    with pytest.raises(DatabaseError) as caught:
        database.cursor()
    assert as_refusal(caught.value).code == "unavailable"


def test_a_line_that_cannot_be_opened_is_a_database_error(database, tmp_path):
    (tmp_path / "kariba.sqlite3-line").mkdir()
    with pytest.raises(OperationalError):
        database.cursor()


def test_a_writer_gives_up_on_a_line_that_stands_still_and_holds_up_nobody(database, tmp_path):
    database.settings_dict[timeouts.SETTING] = 0.05
    database.ensure_connection()
    with (tmp_path / "kariba.sqlite3-line").open() as line:
        fcntl.flock(line, fcntl.LOCK_EX)
        for _ in range(2):
            with pytest.raises(OperationalError, match="another writer"):
                database.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    database.settings_dict[timeouts.SETTING] = 60
    database.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    assert database.connection.in_transaction


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


@pytest.mark.parametrize("limit", [timeouts.SETTING, COMMAND_SECONDS])
@pytest.mark.parametrize("wanted", ["count(*)", "i"], ids=["before its first row", "after it"])
def test_an_endless_statement_is_stopped_and_answered_in_plain_words(database, limit, wanted):
    database.settings_dict[limit] = 0.01
    cursor = database.cursor()
    with pytest.raises(OperationalError) as caught, database.wrap_database_errors:
        cursor.execute(ENDLESS.format(wanted)).fetchall()
    refusal = as_refusal(caught.value)
    assert (refusal.code, refusal.detail) == ("unavailable", "This took too long, and was stopped.")
    assert database.cursor().execute("SELECT 1").fetchone() == (1,)


def test_each_statement_and_each_fetch_of_an_iterator_has_the_whole_limit(database):
    with database.chunked_cursor() as cursor:
        database.deadline.at = 0
        cursor.execute(ENDLESS.format("i") + " WHERE i % 20000 = 0")
        database.deadline.at = 0
        assert cursor.fetchmany(2) == [(20000,), (40000,)]
