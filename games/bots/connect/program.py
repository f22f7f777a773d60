"""The owner's program, kept running whatever it does."""

import logging
import random
from collections.abc import Mapping

from games.bots import levels
from games.bots.connect.server import CannotPlay
from games.bots.external import BotFailed, ExternalBot
from games.engine.payloads import Json

logger = logging.getLogger(__name__)

TRIES = 2
SHORTEST_TOKEN = 16
KEPT_BACK = {"join_code": None, "join_url": None}  # they would let others in


def without(token: str, environment: Mapping[str, str]) -> dict[str, str]:
    """Gives the environment for a program: all but the variables that hold the token."""
    is_telling = len(token) >= SHORTEST_TOKEN  # a mistyped "x" must not cost the program its PATH
    return {
        name: value
        for name, value in environment.items()
        if name != "KARIBA_TOKEN" and not (is_telling and token in value)
    }


class Program:
    """Answers views with moves, for one thread. `command` may also name a built-in level."""

    def __init__(self, command: str, environment: Mapping[str, str], timeout: float) -> None:
        self.command, self.environment, self.timeout = command, environment, timeout
        self._was_asked = self._is_closed = False
        try:
            self._bot = None if command in levels.LEVELS else self._start()
        except BotFailed as error:
            raise CannotPlay(str(error)) from None

    def require_started(self) -> None:
        """Refuses a command that ended before it was asked anything, as a mistyped one does."""
        status = self._bot.process.poll() if self._bot else None
        if status is not None and not self._was_asked:
            raise CannotPlay(f"{self.command!r} ended with status {status} before its first view.")

    def move(self, view: Json) -> Json:
        """Gives a legal move. If the program keeps failing, it is the stand-in's."""
        if self.command in levels.LEVELS:
            return levels.choose(self.command, view)
        self._was_asked = True
        # Both tries and the stand-in's move must fit in the turn.
        timeout = min(self.timeout, view["settings"]["turn_seconds"] / (TRIES + 1))
        for _try in range(TRIES):
            if self._is_closed:
                raise CannotPlay("The program was stopped.")
            try:
                self._bot = self._bot or self._start()
                self._bot.timeout = timeout
                return self._bot(view | KEPT_BACK, random.SystemRandom())
            except BotFailed as error:
                self._bot = None
                if self._is_closed:
                    raise CannotPlay("The program was stopped.") from None
                logger.warning("Match %s: %s", view["id"], error)
        logger.warning("Match %s: the %s bot plays this turn.", view["id"], levels.STAND_IN)
        return levels.choose(levels.STAND_IN, view)

    def close(self) -> None:
        """Ends the program and its children. Any thread may call it."""
        self._is_closed = True
        if bot := self._bot:
            bot.stop()

    def _start(self) -> ExternalBot:
        return ExternalBot(self.command, environment=self.environment, detached=True)
