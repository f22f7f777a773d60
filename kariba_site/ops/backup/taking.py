"""Taking a backup, which holds up no player."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from kariba_site import __version__
from kariba_site.ops.backup import archive, tables

BEGIN = {"sqlite": "BEGIN", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


def take(path: Path) -> None:
    if path.exists() and not (path.is_file() and _may_be_replaced(path)):
        raise CommandError(f"{path} exists, and is not a Kariba backup. Choose another name.")
    if not path.parent.is_dir():
        raise CommandError(f"There is no folder {path.parent}. Create it first.")
    for folder in (path.parent, settings.DATA_DIR):
        archive.discard_abandoned_drafts(folder)
    tables.lift_timeouts()
    with _snapshot():
        taken_at = timezone.now()
        loader = MigrationLoader(connection)
        applied = set(loader.applied_migrations)
        if not applied:
            raise CommandError("The database is empty. Check DATABASE_URL and KARIBA_DATA_DIR.")
        if applied - loader.graph.nodes.keys():
            raise CommandError("The database comes from a newer release. Back it up with that one.")
        header = archive.Header(
            release=__version__,
            taken_at=taken_at.isoformat(),
            migrations=[list(key) for key in sorted(applied)],
            secret_key=settings.SECRET_KEY,
            vapid_key=settings.VAPID_KEY,
            pages=_own_pages(),
        )
        archive.write(path, header, tables.read(tables.after(loader, applied)))


def _may_be_replaced(path: Path) -> bool:
    return not path.stat().st_size or archive.is_backup(path)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which on SQLite would keep every writer waiting."""
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
    try:
        yield
    finally:
        connection.close()


def _own_pages() -> dict[str, str]:
    pages = (each for each in settings.DATA_DIR.iterdir() if archive.OWN_PAGE.fullmatch(each.name))
    return {page.name: b64encode(page.read_bytes()).decode() for page in pages}
