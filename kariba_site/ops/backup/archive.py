"""The file: gzipped JSON lines. A header, then batches of rows, then a closing line."""

import fcntl
import gzip
import json
import os
import re
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from django.core.management import CommandError
from django.utils.duration import duration_iso_string

Source = os.PathLike[str]  # a backup's file; errors call it by what it prints as

KIND, FORMAT = b"kariba backup ", b"2\n"
READABLE = (KIND + b"1\n", KIND + FORMAT)  # the header of format 1 has no epoch
END = b"end\n"
DRAFT = ".kariba-draft-"
OWN_PAGE = re.compile(r"(terms|privacy)(\.[\w-]+)?\.txt")


class Damaged(CommandError):
    """The file is cut short, or has been changed."""


@dataclass(frozen=True)
class Header:
    release: str
    taken_at: str
    migrations: list[list[str]]
    secret_key: str
    vapid_key: str
    pages: dict[str, str]  # the operator's own terms and privacy pages, in base64
    epoch: str = ""  # of the database that it was taken from


@dataclass(frozen=True)
class Batch:
    table: str
    columns: list[str]
    rows: list[Any]


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file for its owner alone, which takes the name only once it is whole and on disk."""
    with drafting(path.parent) as (file, draft):
        yield file
        file.flush()
        os.fsync(file.fileno())
        draft.replace(path)  # closing it first would give up the lock
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextmanager
def drafting(folder: Path) -> Iterator[tuple[IO[bytes], Path]]:
    """Opens a hidden file for its owner alone, and deletes it afterwards unless it was renamed."""
    handle, draft = _locked_draft(folder)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file, draft
    finally:
        draft.unlink(missing_ok=True)


def _locked_draft(folder: Path) -> tuple[int, Path]:
    """The lock ends with the process, so a draft that has none was abandoned."""
    while True:
        handle, name = tempfile.mkstemp(dir=folder, prefix=DRAFT)
        with suppress(OSError):  # where nothing can be locked, nothing is discarded either
            fcntl.flock(handle, fcntl.LOCK_EX)
        if Path(name).exists():
            return handle, Path(name)
        os.close(handle)  # it was discarded just before we locked it


def discard_abandoned_drafts(folder: Path) -> None:
    """Deletes the drafts that a killed backup or restore left, since they hold keys."""
    for draft in folder.glob(f"{DRAFT}*"):
        with suppress(OSError), draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


def write(path: Path, header: Header, batches: Iterable[Batch]) -> None:
    with replacing(path) as file:
        pack(file, header, batches)


def pack(file: IO[bytes], header: Header, batches: Iterable[Batch]) -> None:
    with gzip.GzipFile("", "wb", 3, file) as packed:
        packed.write(KIND + FORMAT + _line(asdict(header)))
        for batch in batches:
            packed.write(_line(vars(batch)))
        packed.write(END)


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    """Encodes what JSON cannot hold. Django's own encoder would drop the microseconds."""
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, date | UUID):  # a datetime is a date too
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def is_backup(path: Source) -> bool:
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(path) as file:
        return file.read(len(KIND)) == KIND
    return False


def read_header(path: Source) -> Header:
    if not is_backup(path):
        raise CommandError(f"{path} is not a Kariba backup.")
    with _reading(path) as file:
        header = Header(**json.loads(file.readline()))
        datetime.fromisoformat(header.taken_at)
        if not all(map(OWN_PAGE.fullmatch, header.pages)):
            raise ValueError("it names a file that is no page")
    return header


def check(path: Source) -> Header:
    """Returns the header, after reading to the end, where gzip's checksum is."""
    header = read_header(path)
    with _reading(path) as file:
        for _ in _batch_lines(file):
            pass
    return header


def batches(path: Source, only: Collection[str] = ()) -> Iterator[Batch]:
    """Yields the rows of all tables, or of those in `only`, without parsing the others."""
    starts = tuple(b'{"table":"%s",' % table.encode() for table in only)
    with _reading(path) as file:
        file.readline()
        for line in _batch_lines(file):
            if not only or line.startswith(starts):
                yield Batch(**json.loads(line))


def _batch_lines(file: gzip.GzipFile) -> Iterator[bytes]:
    while (line := file.readline()) != END:
        if not line:
            raise EOFError("it stops before its end")
        yield line
    if file.read(1):
        raise ValueError("it goes on after its end")


@contextmanager
def _reading(path: Source) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.open(path) as file:
            if (first := file.readline(100)) not in READABLE:
                if not re.fullmatch(rb"\d+\n", first.removeprefix(KIND)):
                    raise ValueError("it names no format")
                raise CommandError(f"{path} comes from a newer release. Upgrade Kariba first.")
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError) as error:
        raise Damaged(f"{path} is damaged: {error}. Use another copy.") from error
