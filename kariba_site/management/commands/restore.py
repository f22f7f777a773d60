from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from kariba_site.management.running import explaining_the_database, tidying_up_if_stopped
from kariba_site.ops.backup import archive, folders, pipes
from kariba_site.ops.backup.contents import count_site, place_of_site
from kariba_site.ops.backup.restoring import restore
from kariba_site.settings import env


class Command(BaseCommand):
    help = "Make this site what it was when a backup was taken, on either database."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="written by `kariba backup`, or - for standard input")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="replace what the site holds, and keep a copy of it in the data folder",
        )
        parser.add_argument("--no-copy", action="store_true", help="with --replace, keep no copy")

    def handle(
        self, *args: Any, file: str | Path, replace: bool, no_copy: bool = False, **options: Any
    ) -> None:
        file = str(file)
        copy = folders.next_path(folders.of_replaced_sites()) if replace and not no_copy else None
        try:
            _refuse_a_folder(file)
            with tidying_up_if_stopped(), explaining_the_database(), pipes.as_file(file) as source:
                archive.read_header(source)  # a wrong file is refused before anything is said
                self.stdout.write(f"The site has {count_site()}, and is at {place_of_site()}.")
                self.stdout.flush()
                header = restore(source, replace=replace, copy_to=copy)
                counts = count_site()
        except OSError as error:
            raise CommandError(f"Cannot restore {file}: {error}") from error
        self.stdout.write(f"Restored the site as of {header.taken_at}. It has {counts}.")
        self.stdout.write("The time since then goes back to the players.")
        if copy and copy.exists():
            self.stdout.write(f"What it replaced is in {copy}. To undo this, restore that file.")
        for line in _advice(header):
            self.stdout.write(line)


def _refuse_a_folder(file: str) -> None:
    if file not in pipes.STDIN and Path(file).is_dir():
        dated = folders.dated_files(Path(file))
        newest = f" The newest there is {dated[0]}." if dated else ""
        raise CommandError(f"{file} is a folder. Name one backup.{newest}")


def _advice(header: archive.Header) -> Iterator[str]:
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
