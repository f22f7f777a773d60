"""How long a statement may run: seconds in the server, and far longer in a command."""

import sqlite3
from collections.abc import Mapping
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

from kariba_site.config.database import COMMAND_SECONDS

SETTING = "TIMEOUT_SECONDS"  # a key of the database's settings, in the server's processes alone
WEB_SECONDS, WORKER_SECONDS = 5, 30
QUERY_CANCELED = "57014"  # PostgreSQL's code


def limit_to(seconds: int) -> None:
    """Limits each lock and statement, on the connections that are opened after this call."""
    connections.settings[DEFAULT_DB_ALIAS][SETTING] = seconds


def for_statements(database: Mapping[str, Any]) -> float | None:
    seconds: float | None = database.get(SETTING) or database.get(COMMAND_SECONDS)
    return seconds


def ran_out(error: BaseException) -> bool:
    """Whether this error of Django's is for a statement that was stopped at its limit."""
    cause = error.__cause__
    return (
        getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
        or getattr(cause, "sqlstate", None) == QUERY_CANCELED
    )
