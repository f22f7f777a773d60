"""Someone else's bot: a command that speaks the `kariba bot` protocol."""

import json
import os
import random
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress

from games.engine.payloads import Json

TIMEOUT_SECONDS = 60
MAX_ANSWER_BYTES = 64 * 1024


class BotFailed(Exception):
    pass


class ExternalBot:
    """Runs a command as a bot. One process serves many games, and ends with its input.

    A `detached` one has a process group of its own, so that stopping it stops its children too.
    """

    def __init__(
        self, command: str, *, environment: Mapping[str, str] | None = None, detached: bool = False
    ) -> None:
        self.command, self.detached = command, detached
        self.timeout: float = TIMEOUT_SECONDS
        try:
            self.process = subprocess.Popen(  # noqa: S603 (the user's own command)
                shlex.split(command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                env=environment,
                start_new_session=detached,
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

    def stop(self) -> None:
        if self.detached:
            with suppress(ProcessLookupError, PermissionError):  # they have all ended
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    def _ask(self, line: bytes) -> bytes:
        assert self.process.stdin
        assert self.process.stdout
        answer, give_up_at = b"", time.monotonic() + self.timeout
        try:
            while line:  # in pieces that cannot block, since it may have stopped reading
                wait = max(0, give_up_at - time.monotonic())
                if not select.select([], [self.process.stdin], [], wait)[1]:
                    raise self._failure(f"read no view in {self.timeout:.3g} s")
                line = line[os.write(self.process.stdin.fileno(), line[: select.PIPE_BUF]) :]
        except BrokenPipeError:
            raise self._failure("ended before it had answered") from None
        while not answer.endswith(b"\n") and len(answer) < MAX_ANSWER_BYTES:
            wait = max(0, give_up_at - time.monotonic())
            if not select.select([self.process.stdout], [], [], wait)[0]:
                raise self._failure(f"gave no line in {self.timeout:.3g} s. Does it flush?")
            if not (more := os.read(self.process.stdout.fileno(), MAX_ANSWER_BYTES)):
                raise self._failure("ended before it had answered")
            answer += more
        return answer.strip()

    def _failure(self, what: str) -> BotFailed:
        self.stop()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            pipe.close()
        return BotFailed(f"{self.command!r} {what}")
