"""How long a process waits for the database. Commands such as `migrate` wait for ever."""

from django.db import DEFAULT_DB_ALIAS, connections

SETTING = "TIMEOUT_SECONDS"
WEB_SECONDS, WORKER_SECONDS = 5, 30


def limit_to(seconds: int) -> None:
    """Limits each lock and statement, on the connections that are opened after this call."""
    connections.settings[DEFAULT_DB_ALIAS][SETTING] = seconds
