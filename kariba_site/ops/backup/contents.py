"""Saying where a site is and what it holds, so that a host sees at once if it is the wrong one."""

from dataclasses import dataclass

from django.conf import settings
from django.db import connection

MATCHES = "games_match"
SIGNS_OF_USE = ("accounts_user", MATCHES)


@dataclass(frozen=True)
class Counts:
    accounts: int
    matches: int

    def __bool__(self) -> bool:
        return bool(self.accounts or self.matches)

    def __str__(self) -> str:
        accounts = "account" if self.accounts == 1 else "accounts"
        matches = "match" if self.matches == 1 else "matches"
        return f"{self.accounts:,} {accounts} and {self.matches:,} {matches}"


def count_site() -> Counts:
    """Counts in plain SQL, since the database may be empty or of an older release."""
    present = connection.introspection.table_names()
    return Counts(*(_count(table) if table in present else 0 for table in SIGNS_OF_USE))


def _count(table: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM {table}")  # noqa: S608
        return int(cursor.fetchone()[0])


def place_of_site() -> str:
    """Names the database and the data folder, with no password."""
    database = connection.settings_dict
    where = str(database["NAME"])
    if connection.vendor == "postgresql":
        host = database["HOST"] or database["OPTIONS"].get("host") or "this machine"
        port = f":{database['PORT']}" if database["PORT"] else ""
        where = f"PostgreSQL's {where} on {host}{port}"
    return f"{where} (data folder {settings.DATA_DIR})"


def describe_empty_database() -> str:
    """Names the wrong folder first: migrating there would make a second, empty site."""
    return (
        f"The database is empty: {place_of_site()}. If you have a site, work from the folder with"
        " its .env. Is this a new one? Run `kariba migrate` first."
    )
