from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from kariba_site.management.running import explaining_the_database, tidying_up_if_stopped
from kariba_site.ops.backup.taking import take


class Command(BaseCommand):
    help = "Write the whole site, keys included, to one file. The server may keep running."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="an earlier backup of this name is replaced")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with tidying_up_if_stopped(), explaining_the_database():
                take(file)
        except OSError as error:
            raise CommandError(f"Cannot back up to {file}: {error}") from error
        self.stdout.write(f"Wrote {file}. It holds every hand and key, so keep it private.")
