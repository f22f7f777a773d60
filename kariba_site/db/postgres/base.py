"""PostgreSQL, with fewer round trips, kept plans and no endless wait."""

import select
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import Format

from kariba_site.db import timeouts

# A frozen process must not keep a match locked for ever.
ABANDONED_SECONDS = 60


class DatabaseWrapper(base.DatabaseWrapper):
    held_writes: dict[str, tuple[str, Sequence[Any]]] | None = None  # by table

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
        return self._prepare_cursor(self.kept_cursors[sql])

    @contextmanager
    def writing_together(self) -> Iterator[None]:
        """Holds back each `write` until the block ends or something else is asked."""
        if self.held_writes is not None:
            yield
            return
        self.held_writes = {}
        try:
            yield
            self._send_held_writes()
        finally:
            self.held_writes = None

    def write(self, table: str, sql: str, values: Sequence[Any]) -> None:
        if self.held_writes is None:
            self.cursor_kept_for(sql).execute(sql, values)
            return
        if table in self.held_writes:  # the parts of one statement cannot see each other's rows
            self._send_held_writes()
        self.held_writes[table] = sql, values

    def _prepare_cursor(self, cursor: Any) -> Any:
        """Every query comes by here, savepoints too, so none overtakes a write."""
        self._send_held_writes()
        return super()._prepare_cursor(cursor)  # type: ignore[misc]

    def _send_held_writes(self) -> None:
        if self.held_writes:
            statements, values = zip(*self.held_writes.values(), strict=True)
            self.held_writes.clear()
            sql = _as_one(statements)
            self.cursor_kept_for(sql).execute(sql, list(chain(*values)))


@cache
def _as_one(statements: tuple[str, ...]) -> str:
    *earlier, last = statements
    parts = ", ".join(f"part_{place} AS ({sql})" for place, sql in enumerate(earlier))
    return f"WITH {parts} {last}" if earlier else last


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
