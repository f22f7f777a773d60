"""Telling this site's backups from those of other sites, which must not be lost to it."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from kariba_site.db.epoch import current_epoch
from kariba_site.ops.backup import archive, tables
from kariba_site.ops.backup.contents import SIGNS_OF_USE


def is_of_this_site(path: Path) -> bool:
    """Says whether the backup was taken of this database, or shares an account or a match with it.

    The secret key cannot tell: it may be changed, and an empty database may be given the same one.
    It decides only for a backup in which no account or match can be read.
    """
    header = archive.read_header(path)
    if header.epoch == current_epoch():
        return True
    loader = MigrationLoader(connection)
    ours = tables.after(loader, loader.applied_migrations)
    is_used = False
    with suppress(archive.Damaged):
        for batch in archive.batches(path, only=SIGNS_OF_USE):
            is_used, column = True, batch.columns.index("id")
            ids = [row[column] for row in batch.rows]
            if batch.table in ours and ours[batch.table]._base_manager.filter(pk__in=ids).exists():
                return True
    return not is_used and header.secret_key == settings.SECRET_KEY
