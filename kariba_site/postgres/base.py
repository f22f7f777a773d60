"""PostgreSQL, with fewer round trips and kept plans."""

import select
from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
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
