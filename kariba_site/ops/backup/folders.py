"""A folder of backups that are named by their time."""

from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.utils import timezone

from kariba_site.ops.backup.ownership import is_of_this_site

NAME = "kariba-%Y-%m-%dT%H%M%SZ.backup"
ANY_NAME = "kariba-####-##-##T######Z.backup".replace("#", "[0-9]")


def of_replaced_sites() -> Path:
    """Returns the folder in which `restore --replace` keeps what it replaces."""
    return Path(settings.DATA_DIR, "replaced")


def next_path(folder: Path) -> Path:
    """Returns a name that is free: of this second, or else of the next that has no file."""
    moment = timezone.now()
    while (path := folder / moment.strftime(NAME)).exists():
        moment += timedelta(seconds=1)
    return path


def dated_files(folder: Path) -> list[Path]:
    """Returns the files that are named as `next_path` names them, newest first."""
    return sorted((path for path in folder.glob(ANY_NAME) if path.is_file()), reverse=True)


def drop_oldest(newest: Path, *, keep: int) -> tuple[list[Path], list[Path]]:
    """Deletes all but `keep` of this site's dated backups in the folder of `newest`.

    Returns those that it deleted, and the dated files that it left as not this site's. `newest`
    always stays, even if a wrong clock has given it the earliest name.
    """
    others = [path for path in dated_files(newest.parent) if path != newest]
    foreign = [path for path in others if not _is_ours(path)]
    dropped = [path for path in others if path not in foreign][keep - 1 :]
    for path in dropped:
        path.unlink(missing_ok=True)
    return dropped, foreign


def _is_ours(path: Path) -> bool:
    try:
        return is_of_this_site(path)
    except (CommandError, OSError):
        return False
