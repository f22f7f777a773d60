"""How long a process waits for the database. Commands such as `migrate` wait for ever."""

from django.db import DEFAULT_DB_ALIAS, connections

SETTING = "TIMEOUT_SECONDS"
WEB_SECONDS, WORKER_SECONDS = 5, 30


def limit_to(seconds: int) -> None:
    """For each lock and each statement, on the connections that are opened from now on."""
    connections.settings[DEFAULT_DB_ALIAS][SETTING] = seconds
