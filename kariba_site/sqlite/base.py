"""SQLite for a server: durable commits, and writers that wait in line."""

import fcntl
import sqlite3
from pathlib import Path
from typing import IO, Any

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    """SQLite's own writers wait by sleeping, so an unlucky one can starve for seconds.

    A file lock around each transaction wakes the next writer as soon as it may go on.
    """

    line: IO[bytes] | None = None

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection: sqlite3.Connection = super().get_new_connection(conn_params | {"timeout": 10})
        try:
            self.line = Path(f"{self.settings_dict['NAME']}-line").open("ab")  # noqa: SIM115
        except OSError as error:
            connection.close()
            raise sqlite3.OperationalError(str(error)) from error
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            self._flock(fcntl.LOCK_EX)
            try:
                connection.execute("PRAGMA journal_mode = WAL")
            finally:
                self._flock(fcntl.LOCK_UN)
        connection.execute("PRAGMA synchronous = FULL")
        return connection

    def _start_transaction_under_autocommit(self) -> None:
        self._flock(fcntl.LOCK_EX)
        try:
            self.cursor().execute("BEGIN IMMEDIATE")
        except BaseException:
            self._flock(fcntl.LOCK_UN)
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._flock(fcntl.LOCK_UN)

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._flock(fcntl.LOCK_UN)

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            if self.line:
                self.line.close()
            self.line = None

    def _flock(self, operation: int) -> None:
        if self.line:
            fcntl.flock(self.line, operation)
