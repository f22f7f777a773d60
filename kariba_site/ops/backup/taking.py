"""Taking a backup, which holds up no player."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from kariba_site import __version__
from kariba_site.db.epoch import current_epoch
from kariba_site.ops.backup import archive, folders, tables
from kariba_site.ops.backup.contents import Counts, count_site, place_of_site
from kariba_site.ops.backup.ownership import is_of_this_site

BEGIN = {"sqlite": "BEGIN", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}


def take(path: Path, *, overwrite: bool = False) -> Counts:
    """Writes the site to a file. Only with `overwrite` does it replace another site's backup."""
    if path.exists() and not (path.is_file() and _is_empty_or_a_backup(path)):
        raise CommandError(f"{path} exists, and is not a Kariba backup. Choose another name.")
    if not path.parent.is_dir():
        raise CommandError(f"There is no folder {path.parent}. Create it first.")
    _discard_abandoned_drafts(path.parent)
    with _snapshot():
        if not overwrite and path.exists():
            _require_our_own(path)
        with archive.replacing(path) as file:
            return write_site(file)


def take_into(file: IO[bytes]) -> Counts:
    """Writes the site to an open file or a pipe."""
    _discard_abandoned_drafts()
    with _snapshot():
        return write_site(file)


def write_site(file: IO[bytes]) -> Counts:
    """Writes every table. Call it in a transaction that sees them all at one moment."""
    taken_at = timezone.now()
    loader = MigrationLoader(connection)
    applied = set(loader.applied_migrations)
    header = archive.Header(
        release=__version__,
        taken_at=taken_at.isoformat(),
        migrations=[list(key) for key in sorted(applied)],
        secret_key=settings.SECRET_KEY,
        vapid_key=settings.VAPID_KEY,
        pages=_own_pages(),
        epoch=current_epoch(),
    )
    archive.pack(file, header, tables.read(tables.after(loader, applied)))
    return count_site()


def _discard_abandoned_drafts(*elsewhere: Path) -> None:
    for folder in (settings.DATA_DIR, folders.of_replaced_sites(), *elsewhere):
        archive.discard_abandoned_drafts(folder)


def _is_empty_or_a_backup(path: Path) -> bool:
    return not path.stat().st_size or archive.is_backup(path)


def _require_our_own(path: Path) -> None:
    with suppress(archive.Damaged):  # with no header to read, it is of no use to any site
        if path.stat().st_size and not is_of_this_site(path):
            raise CommandError(
                f"{path} is a backup of another site. This one has {count_site()}, and is at"
                f" {place_of_site()}. If that is the wrong site, run this from the folder with"
                " your .env. Otherwise choose another name, or add --overwrite."
            )


@contextmanager
def _snapshot() -> Iterator[None]:
    """Reads a site of a known release at one moment.

    It is not `atomic`, which on SQLite would keep every writer waiting.
    """
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
    try:
        tables.lift_timeouts()
        _require_known_site()
        yield
    finally:
        connection.close()


def _require_known_site() -> None:
    loader = MigrationLoader(connection)
    if not loader.applied_migrations:
        raise CommandError(
            f"The database is empty: {place_of_site()}. Run this from the folder with your .env,"
            " or check DATABASE_URL and KARIBA_DATA_DIR."
        )
    if loader.applied_migrations.keys() - loader.graph.nodes.keys():
        raise CommandError("The database comes from a newer release. Back it up with that one.")


def _own_pages() -> dict[str, str]:
    pages = (each for each in settings.DATA_DIR.iterdir() if archive.OWN_PAGE.fullmatch(each.name))
    return {page.name: b64encode(page.read_bytes()).decode() for page in pages}
