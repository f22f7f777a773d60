import json
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from games.bots import levels

MAX_LINE_BYTES = 1024 * 1024


class Command(BaseCommand):
    help = "Read one match view (JSON) a line, and print one move a line."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--level", choices=list(levels.LEVELS), default=levels.STAND_IN)

    def handle(self, *args: Any, level: str, **options: Any) -> None:
        lines = iter(lambda: sys.stdin.buffer.readline(MAX_LINE_BYTES), b"")
        for number, line in enumerate(lines, 1):
            if line.strip():
                self.stdout.write(json.dumps(_move(level, line, number)))
                self.stdout.flush()


def _move(level: str, line: bytes, number: int) -> dict[str, int]:
    try:
        view = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise CommandError(f"Line {number} is not JSON: {error}") from error
    try:
        if view["legal_moves"] == []:
            raise CommandError(f"Line {number} has no legal moves: it is not this seat's turn.")
        move = levels.choose(level, view)
        return {name: move[name] for name in ("turn", "animal", "count", "from_open")}
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise CommandError(f"Line {number} is not a match view: {error!r}") from error
