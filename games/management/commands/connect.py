import logging
import os
import shlex
import signal
import time
from contextlib import ExitStack, closing, suppress
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from games.bots import external, levels
from games.bots.connect import account, program
from games.bots.connect.connection import Connection
from games.bots.connect.server import CannotPlay, Server
from games.bots.connect.terms import Terms
from games.engine.settings import MAX_PLAYERS, MAX_TURN_SECONDS, MIN_PLAYERS
from games.management.options import between

logger = logging.getLogger("games.bots.connect")

ANY = Terms()
START_SECONDS = 0.5  # in which a mistyped command ends, before it can have accepted anything


class Command(BaseCommand):
    help = (
        "Play on a server as a bot, with the token in KARIBA_TOKEN. COMMAND is a quoted command "
        f"that speaks the protocol of `kariba bot`, or one of {', '.join(levels.LEVELS)}."
    )
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        add, seconds = parser.add_argument, between(1, MAX_TURN_SECONDS)
        add("url", metavar="URL")
        add("words", metavar="COMMAND", nargs="+")
        add("--become-bot", action="store_true", help="mark the account as a bot's, for good")
        add("--jobs", type=between(1, 64), default=1, help="copies of the program; default: 1")
        add(
            "--timeout",
            type=seconds,
            default=external.TIMEOUT_SECONDS,
            help="seconds for an answer; default: %(default)s",
        )
        add = parser.add_argument_group("invitations to accept").add_argument
        again = "may be repeated; default: any"
        add("--variant", choices=ANY.variants, action="append", help=again)
        add("--players", type=between(MIN_PLAYERS, MAX_PLAYERS), action="append", help=again)
        add("--min-turn-seconds", type=seconds, default=ANY.min_turn_seconds, metavar="N")
        add("--max-turn-seconds", type=seconds, default=ANY.max_turn_seconds, metavar="N")
        add(
            "--max-matches",
            type=between(0, 1000),
            default=ANY.max_matches,
            metavar="N",
            help="at once; default: %(default)s",
        )

    def handle(self, *args: Any, url: str, words: list[str], **options: Any) -> None:
        terms = _terms(options)
        if not (token := os.environ.get("KARIBA_TOKEN", "").strip()):
            raise CommandError(
                "Set KARIBA_TOKEN to a token of the bot's account, with the scopes read and play."
            )
        command = words[0] if len(words) == 1 else shlex.join(words)
        environment = program.without(token, os.environ)
        _log_to_stderr()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with suppress(KeyboardInterrupt), ExitStack() as running:
                server, programs = Server(url, token), []
                for _job in range(options["jobs"]):
                    started = program.Program(command, environment, options["timeout"])
                    programs.append(running.enter_context(closing(started)))
                time.sleep(START_SECONDS)
                programs[0].require_started()
                name = account.sign_in(server, become_bot=options["become_bot"])
                logger.info("Playing as %s on %s. Ctrl-C stops.", name, server.url)
                Connection(server, programs, terms).run()
        except CannotPlay as error:
            raise CommandError(_printable(str(error))) from None


def _terms(options: dict[str, Any]) -> Terms:
    if options["min_turn_seconds"] > options["max_turn_seconds"]:
        raise CommandError("--min-turn-seconds is above --max-turn-seconds.")
    limits = ("min_turn_seconds", "max_turn_seconds", "max_matches")
    return Terms(
        variants=options["variant"] or ANY.variants,
        players=options["players"] or ANY.players,
        **{name: options[name] for name in limits},
    )


class _PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _printable(super().format(record))


def _printable(text: str) -> str:
    """Keeps a server's words from steering the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def _log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
