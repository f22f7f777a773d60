"""SQLite for a server: durable commits, writers that wait in line, and no endless statement."""

import fcntl
import math
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from django.db.backends.sqlite3 import base

from kariba_site.db import timeouts

# Of SQLite's virtual machine, between looks at the clock. Each look waits for a turn at Python.
STEPS = 100_000


class _Deadline:
    """SQLite has no time limit of its own, but it stops a statement when this says so."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds, self.at = seconds or math.inf, math.inf

    def restart(self) -> None:
        self.at = time.monotonic() + self.seconds

    def has_passed(self) -> bool:
        return time.monotonic() > self.at


class _Cursor(base.SQLiteCursorWrapper):
    deadline: _Deadline

    def execute(self, query: str, params: Any = None) -> Any:
        self.deadline.restart()
        return super().execute(query, params)

    def executemany(self, query: str, param_list: Any) -> Any:
        self.deadline.restart()
        return super().executemany(query, param_list)


class _ChunkedCursor(_Cursor):
    """For `iterator()`, whose caller may take its time: as on PostgreSQL, each fetch is timed."""

    def fetchmany(self, size: int | None = 1) -> list[Any]:
        self.deadline.restart()
        return super().fetchmany(size)


class DatabaseWrapper(base.DatabaseWrapper):
    """SQLite's own writers wait by sleeping, so an unlucky one can starve for seconds.

    A file lock around each transaction wakes the next writer as soon as it may go on.
    """

    line: IO[bytes] | None = None

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        self.line = self._open_line()
        timeout = {"timeout": self.settings_dict.get(timeouts.SETTING, 10)}
        connection: sqlite3.Connection = super().get_new_connection(conn_params | timeout)
        connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the disk's cache
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            self._wait_in_line()
            try:
                connection.execute("PRAGMA journal_mode = WAL")
            finally:
                self._leave_line()
        connection.execute("PRAGMA synchronous = FULL")
        self.deadline = _Deadline(timeouts.for_statements(self.settings_dict))
        connection.set_progress_handler(self.deadline.has_passed, STEPS)
        return connection

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = self.connection.cursor(factory=_ChunkedCursor if name else _Cursor)
        cursor.deadline = self.deadline
        return cursor

    def chunked_cursor(self) -> Any:
        return self._cursor(name="chunked")  # type: ignore[attr-defined]

    def _start_transaction_under_autocommit(self) -> None:
        with self.wrap_database_errors:
            self._wait_in_line()
        try:
            self.cursor().execute("BEGIN IMMEDIATE")
        except BaseException:
            self._leave_line()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._leave_line()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._leave_line()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            if self.line:
                self.line.close()
            self.line = None

    def _open_line(self) -> IO[bytes]:
        try:
            return Path(f"{self.settings_dict['NAME']}-line").open("ab")
        except OSError as error:
            raise sqlite3.OperationalError(str(error)) from error

    def _wait_in_line(self) -> None:
        line = self.line = self.line or self._open_line()
        seconds = self.settings_dict.get(timeouts.SETTING)
        try:
            fcntl.flock(line, fcntl.LOCK_EX | (fcntl.LOCK_NB if seconds else 0))
        except BlockingIOError:
            self._wait_at_most(line, seconds)

    def _wait_at_most(self, line: IO[bytes], seconds: float | None) -> None:
        """Waits for the lock in another thread, since `flock` has no timeout."""
        turn = self._stand_in.submit(fcntl.flock, line, fcntl.LOCK_EX)
        try:
            turn.result(seconds)
        except TimeoutError:
            self.line = None
            turn.cancel()
            turn.add_done_callback(lambda _: line.close())
            raise sqlite3.OperationalError(f"another writer took over {seconds} seconds") from None

    @cached_property
    def _stand_in(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(1, thread_name_prefix="line")

    def _leave_line(self) -> None:
        if self.line:
            fcntl.flock(self.line, fcntl.LOCK_UN)
