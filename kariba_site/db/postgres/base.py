"""PostgreSQL, with fewer round trips, kept plans and no endless wait."""

import select
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import Format

from kariba_site.db import timeouts

# A frozen process must not keep a match locked for ever.
ABANDONED_SECONDS = 60


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        self.kept_cursors: dict[str, psycopg.Cursor[Any]] = {}
        if seconds := self.settings_dict.get(timeouts.SETTING):
            connection.wait = partial(_wait, connection, seconds + 1)
            connection.execute(
                f"SET statement_timeout = '{seconds}s';"
                f"SET idle_in_transaction_session_timeout = '{ABANDONED_SECONDS}s'"
            )
            connection.commit()
        return connection

    def is_usable(self) -> bool:
        """Asked before each request. A server that has stopped has said so on the socket."""
        if self.connection and not (self.connection.closed or self.errors_occurred):
            incoming = select.poll()
            incoming.register(self.connection.fileno(), select.POLLIN)
            if not incoming.poll(0):
                return True
        return super().is_usable()

    def create_cursor(self, name: str | None = None) -> Any:
        return _with_fast_times(super().create_cursor(name))

    def cursor_kept_for(self, sql: str) -> Any:
        """Unlike Django's own it sends values apart from the SQL, so that the plan can be kept.

        A cursor that runs the same SQL again also keeps its converters.
        """
        self.close_if_health_check_failed()
        if self.connection is None:
            self.ensure_connection()
        if sql not in self.kept_cursors:
            with self.wrap_database_errors:
                self.kept_cursors[sql] = _with_fast_times(psycopg.Cursor(self.connection))
        return self._prepare_cursor(self.kept_cursors[sql])  # type: ignore[attr-defined]

    # 0.1.0 offered these two. A method cannot be kept in `kariba_site.compat`.

    def writing_together(self) -> AbstractContextManager[None]:
        return nullcontext()

    def write(self, table: str, sql: str, values: Sequence[Any]) -> None:
        self.cursor_kept_for(sql).execute(sql, values)


def _with_fast_times(cursor: Any) -> Any:
    """Django reads times in Python, only to give them the zone that the session has anyway."""
    oid = psycopg.adapters.types["timestamptz"].oid
    cursor.adapters.register_loader(oid, psycopg.adapters.get_loader(oid, Format.TEXT))
    return cursor


def _wait(connection: psycopg.Connection[Any], seconds: int, *args: Any, **options: Any) -> Any:
    """A frozen server enforces no timeout of its own, and its kernel keeps the socket alive."""
    try:
        return psycopg.Connection.wait(connection, *args, **options | {"timeout": seconds})
    except psycopg.errors._WaitTimeout:
        connection.pgconn.finish()
        raise psycopg.OperationalError(f"PostgreSQL was silent for {seconds} seconds") from None
