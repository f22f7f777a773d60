"""Why a database that answers may still be of no use, for `/readyz` and the commands."""

from django.db import OperationalError, connection

from kariba_site.config.database import POOLER

READ_ONLY = "The database is read-only, as a standby is. DATABASE_URL must lead to the primary."
POOLER_ADVICE = "DATABASE_URL leads to a pooler, such as PgBouncer. Set KARIBA_DATABASE_POOLER=on."
NOT_OWNER_ADVICE = (
    "Make the user in DATABASE_URL the database's owner: ALTER DATABASE name OWNER TO user."
)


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


def may_create_tables() -> bool:
    """Asks the database. From PostgreSQL 15 on only its owner may, even after GRANT ALL on it."""
    if connection.vendor != "postgresql":
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT has_schema_privilege(current_schema(), 'CREATE')")
        return bool(cursor.fetchone()[0])


def has_undeclared_pooler() -> bool:
    connection.ensure_connection()
    return getattr(connection, "pooled", False) and not connection.settings_dict.get(POOLER)
