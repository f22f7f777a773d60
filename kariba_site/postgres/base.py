"""PostgreSQL, with fewer round trips, kept plans and no endless wait."""

import select
from functools import partial
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from kariba_site import patience

# A frozen process must not keep a match locked for ever.
ABANDONED_SECONDS = 60


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if seconds := self.settings_dict.get(patience.SETTING):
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

    def preparing_cursor(self) -> Any:
        """Unlike Django's own it sends values apart from the SQL, so its plans can be kept."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        with self.wrap_database_errors:
            return self._prepare_cursor(psycopg.Cursor(self.connection))  # type: ignore[attr-defined]


def _wait(connection: psycopg.Connection[Any], seconds: int, *args: Any, **options: Any) -> Any:
    """A frozen server enforces no timeout of its own, and its kernel keeps the socket alive."""
    try:
        return psycopg.Connection.wait(connection, *args, **options | {"timeout": seconds})
    except psycopg.errors._WaitTimeout:
        connection.pgconn.finish()
        raise psycopg.OperationalError(f"PostgreSQL was silent for {seconds} seconds") from None
