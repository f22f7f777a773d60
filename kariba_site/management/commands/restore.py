from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from kariba_site.management.running import explaining_the_database, tidying_up_if_stopped
from kariba_site.ops.backup.archive import Header
from kariba_site.ops.backup.restoring import restore
from kariba_site.settings import env


class Command(BaseCommand):
    help = "Make this site what it was when a backup was taken, on either database."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="written by `kariba backup`")
        parser.add_argument("--replace", action="store_true", help="discard what the site holds")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        try:
            with tidying_up_if_stopped(), explaining_the_database():
                header = restore(file, replace=replace)
        except OSError as error:
            raise CommandError(f"Cannot restore {file}: {error}") from error
        self.stdout.write(f"Restored the site as of {header.taken_at}.")
        self.stdout.write("The time since then goes back to the players.")
        for line in _advice(header):
            self.stdout.write(line)


def _advice(header: Header) -> Iterator[str]:
    """The environment wins over the data folder, and only the operator can change it."""
    folder = settings.DATA_DIR
    if header.vapid_key != settings.VAPID_KEY:
        yield (
            f"Set KARIBA_VAPID_KEY to the key in {folder / 'vapid-key'}, or Web Push will fail."
            if header.vapid_key
            else "Unset KARIBA_VAPID_KEY, or Web Push will fail: the backup's site had none."
        )
    if header.secret_key != settings.SECRET_KEY:
        if env.text("KARIBA_SECRET_KEY"):
            yield f"Unset KARIBA_SECRET_KEY, or set it to the key in {folder / 'secret-key'}."
        yield "The secret key has changed: restart every part of Kariba that is running."
