"""Ordering between transactions. SQLite has it from its one writer; PostgreSQL must be asked."""

import time
from datetime import datetime, timedelta

from django.db import connection
from django.utils import timezone

SETTLE_TIMEOUT = timedelta(seconds=0.5)

# Autovacuum writes too, and for long, but it changes no match.
_AGE_OF_OLDEST_WRITER = """
    SELECT clock_timestamp() - min(xact_start) FROM pg_stat_activity
    WHERE backend_xid IS NOT NULL AND datname = current_database() AND pid <> pg_backend_pid()
    AND backend_type = 'client backend'
"""


def one_at_a_time(name: str) -> None:
    """Waits until no other transaction that gave this name is running."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])


def settled_moment() -> datetime:
    """Now, or nearly: every change stamped up to this moment has been committed.

    Transactions commit in another order than their stamps, so a reader that went past an
    uncommitted one would never see it.
    """
    now = timezone.now()
    while connection.vendor == "postgresql":
        asked_at = timezone.now()
        with connection.cursor() as cursor:
            cursor.execute(_AGE_OF_OLDEST_WRITER)
            age: timedelta | None = cursor.fetchone()[0]
        if age is None or asked_at - age > now:
            break
        if age > SETTLE_TIMEOUT:
            return asked_at - age
        time.sleep(0.005)
    return now
