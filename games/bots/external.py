"""Someone else's bot: a command that speaks the `kariba bot` protocol."""

import json
import os
import random
import select
import shlex
import subprocess
import time

from games.engine.payloads import Json

TIMEOUT_SECONDS = 60
MAX_ANSWER_BYTES = 64 * 1024


class BotFailed(Exception):
    pass


class ExternalBot:
    """Runs a command as a bot. One process serves many games, and ends with its input."""

    def __init__(self, command: str) -> None:
        self.command = command
        try:
            self.process = subprocess.Popen(  # noqa: S603 (the user's own command)
                shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
            )
        except (OSError, ValueError, IndexError) as error:
            raise BotFailed(f"{command!r} is no bot's name, and does not start: {error}") from error

    def __call__(self, view: Json, chance: random.Random) -> Json:
        answer = self._ask(json.dumps(view).encode() + b"\n")
        try:
            move = {"from_open": 0, **json.loads(answer)}
            asked = (move["animal"], move["count"], move["from_open"])
        except (ValueError, TypeError, KeyError, RecursionError):
            raise self._failure(f"answered {answer[:80]!r}, which is not a move") from None
        for legal in view["legal_moves"]:
            if asked == (legal["animal"], legal["count"], legal["from_open"]):
                return dict(legal)
        raise self._failure(f"played {answer[:80]!r}, which is not among the legal moves")

    def _ask(self, line: bytes) -> bytes:
        assert self.process.stdin
        assert self.process.stdout
        answer, give_up_at = b"", time.monotonic() + TIMEOUT_SECONDS
        try:
            self.process.stdin.write(line)
        except BrokenPipeError:
            raise self._failure("ended before it had answered") from None
        while not answer.endswith(b"\n") and len(answer) < MAX_ANSWER_BYTES:
            wait = max(0, give_up_at - time.monotonic())
            if not select.select([self.process.stdout], [], [], wait)[0]:
                raise self._failure(f"gave no line in {TIMEOUT_SECONDS} s. Does it flush?")
            if not (more := os.read(self.process.stdout.fileno(), MAX_ANSWER_BYTES)):
                raise self._failure("ended before it had answered")
            answer += more
        return answer.strip()

    def _failure(self, what: str) -> BotFailed:
        self.process.kill()
        self.process.wait()
        return BotFailed(f"{self.command!r} {what}")
