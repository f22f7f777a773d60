"""`kariba replay`: check a record. It needs no database, so it imports no models."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.lib.text_files import decode_saved_file
from games.engine.errors import BadRecord
from games.engine.record_check import Result, check
from games.engine.record_reader import Record, read

MAX_BYTES = 1024 * 1024


class Command(BaseCommand):
    help = "Check a match's record: its commitments, decks, moves and scores."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="the record, or - for standard input")
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            record = read(_text_of(options["file"]))
            result = check(record)
        except BadRecord as error:
            raise CommandError(error) from error
        lines = _report_lines(record, result)
        report = json.dumps(asdict(result)) if options["json"] else "\n".join(lines)
        encoding = getattr(self.stdout, "encoding", None) or "utf-8"
        self.stdout.write(report.encode(encoding, "backslashreplace").decode(encoding))


def _text_of(file: str) -> str:
    data = _start_of(file)
    if len(data) > MAX_BYTES:
        raise CommandError("the file is over 1 MiB, which is too large for a record")
    try:
        return decode_saved_file(data)
    except UnicodeError as error:
        raise CommandError("the file is not Unicode text: save it as UTF-8") from error


def _start_of(file: str) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(f"cannot read {_printable(file)}: {error.strerror}") from error


def _report_lines(record: Record, result: Result) -> Iterator[str]:
    names = [_printable(name or f"seat {seat}") for seat, name in enumerate(record.players)]
    yield "The record is valid."
    for number, scores in enumerate(result.scores, 1):
        yield f"Game {number}: {_scores(names, scores)}"
    yield f"Total: {_scores(names, result.totals)}"
    for forfeit in record.forfeits:
        reason = forfeit.reason.replace("_", " ")
        yield f"Forfeit: {names[forfeit.seat]} at turn {forfeit.turn} ({reason})"
    if record.no_result:
        yield f"No winner: the match is {record.no_result}."
    else:
        label = "Winner" if len(result.winners) == 1 else "Winners"
        yield f"{label}: {', '.join(names[seat] for seat in result.winners)}"


def _scores(names: Iterable[str], scores: Iterable[int]) -> str:
    return ", ".join(f"{name} {score}" for name, score in zip(names, scores, strict=True))


def _printable(text: str) -> str:
    """Escapes control characters, so that a stranger's file cannot steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
