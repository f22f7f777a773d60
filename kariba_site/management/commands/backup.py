from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.core.management.base import OutputWrapper

from games.management.options import between
from kariba_site.management.running import explaining_the_database, tidying_up_if_stopped
from kariba_site.ops.backup import folders, pipes
from kariba_site.ops.backup.contents import Counts, place_of_site
from kariba_site.ops.backup.taking import take, take_into


class Command(BaseCommand):
    help = "Write the whole site, keys included, to one file. The server may keep running."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            help="a file, which may be this site's earlier backup; a folder, for a dated file;"
            " or - for standard output",
        )
        parser.add_argument(
            "--keep",
            type=between(1, 100_000),
            metavar="N",
            help="in a folder, delete all but the newest N of this site's dated backups",
        )
        parser.add_argument(
            "--overwrite", action="store_true", help="replace even a backup of another site"
        )

    def handle(
        self,
        *args: Any,
        file: str | Path,
        keep: int | None = None,
        overwrite: bool = False,
        **options: Any,
    ) -> None:
        file = str(file)
        try:
            with tidying_up_if_stopped(), explaining_the_database():
                if file in pipes.STDOUT:
                    self._to_standard_output(keep)
                elif keep or file.endswith("/") or Path(file).is_dir():
                    self._to_folder(Path(file), keep)
                else:
                    _report(self.stdout, take(Path(file), overwrite=overwrite), file)
        except OSError as error:
            target = "standard output" if file in pipes.STDOUT else file
            raise CommandError(f"Cannot back up to {target}: {error}") from error

    def _to_standard_output(self, keep: int | None) -> None:
        if keep:
            raise CommandError("--keep needs a folder, not standard output.")
        with pipes.standard_output() as output:
            counts = take_into(output)
        self.stderr.style_func = None  # the report is no error, so it is not red
        _report(self.stderr, counts, "the backup to standard output")

    def _to_folder(self, folder: Path, keep: int | None) -> None:
        if folder.exists() and not folder.is_dir():
            raise CommandError(f"{folder} is not a folder, and dated backups need one.")
        path = folders.next_path(folder)
        _report(self.stdout, take(path), str(path))
        if keep:
            dropped, foreign = folders.drop_oldest(path, keep=keep)
            for each in dropped:
                self.stdout.write(f"Deleted {each}.")
            for each in foreign:
                self.stdout.write(f"Left {each}, which is no backup of this site.")


def _report(output: OutputWrapper, counts: Counts, target: str) -> None:
    output.write(f"Wrote {target}. It holds every hand and key, so keep it private.")
    output.write(f"The site has {counts}, and is at {place_of_site()}.")
    if not counts:
        output.write("If you expected more, run this from the folder with your .env.")
