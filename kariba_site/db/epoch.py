"""Telling a database from every other, and from itself before a restore."""

import hashlib

from django.db import connection

FIRST_MIGRATION = "SELECT applied FROM django_migrations ORDER BY id LIMIT 1"


def current_epoch() -> str:
    """Returns a name for this database that stays the same until a backup is restored into it.

    It comes from the microsecond at which the tables were made, and a restore makes them anew.
    """
    with connection.cursor() as cursor:
        cursor.execute(FIRST_MIGRATION)
        (made_at,) = cursor.fetchone()
    return hashlib.sha256(made_at.isoformat().encode()).hexdigest()[:16]
