"""Why a database that answers may still be of no use, for `/readyz` and `kariba doctor`."""

from django.db import OperationalError, connection

from kariba_site.config.database import POOLER

READ_ONLY = "The database is read-only, as a standby is. DATABASE_URL must lead to the primary."
POOLER_ADVICE = "DATABASE_URL leads to a pooler, such as PgBouncer. Set KARIBA_DATABASE_POOLER=on."


def is_read_only() -> bool:
    """Raises if the database does not answer at all."""
    if connection.vendor != "postgresql":
        return False
    try:
        with connection.cursor() as cursor:
            cursor.execute("SHOW transaction_read_only")
            return bool(cursor.fetchone() == ("on",))
    except OperationalError as error:
        if "session is read-only" in str(error):  # libpq's words when it turns a standby down
            return True
        raise


def has_undeclared_pooler() -> bool:
    connection.ensure_connection()
    return getattr(connection, "pooled", False) and not connection.settings_dict.get(POOLER)
