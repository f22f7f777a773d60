"""Backups on standard input and output, and in other pipes."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.management import CommandError

from kariba_site.ops.backup import archive

STDIN, STDOUT = ("-", "/dev/stdin"), ("-", "/dev/stdout")
GZIP_START = b"\x1f\x8b"
COMPOSE_ADVICE = "With `docker compose`, add -T."


@dataclass(frozen=True)
class _Spooled:
    """A copy of what came through a pipe. It opens as the copy, and prints as the pipe."""

    copy: Path
    name: str

    def __fspath__(self) -> str:
        return str(self.copy)

    def __str__(self) -> str:
        return self.name


@contextmanager
def standard_output() -> Iterator[IO[bytes]]:
    if sys.stdout is None or sys.stdout.isatty():
        raise CommandError(f"Send standard output to a file or a pipe. {COMPOSE_ADVICE}")
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        yield output


@contextmanager
def as_file(name: str) -> Iterator[archive.Source]:
    """Gives the named backup as a file, since a restore checks all of it before it loads any."""
    if name in STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise CommandError(f"Give standard input a file or a pipe. {COMPOSE_ADVICE}")
        with _spooled(sys.stdin.buffer, "standard input") as source:
            yield source
    elif Path(name).is_file():
        yield Path(name)
    else:
        with Path(name).open("rb") as pipe, _spooled(pipe, name) as source:
            yield source


@contextmanager
def _spooled(pipe: IO[bytes], name: str) -> Iterator[_Spooled]:
    start = pipe.read(len(GZIP_START))
    if start != GZIP_START:
        raise CommandError(f"{name} is {'not a Kariba backup' if start else 'empty'}.")
    with archive.drafting(settings.DATA_DIR) as (file, copy):
        file.write(start)
        shutil.copyfileobj(pipe, file)
        file.flush()
        yield _Spooled(copy, name)
