"""Playing a bot's matches until stopped.

The stream and the lists only say where to look. Each decision is made from a fresh view, and a
move names its turn, so news that is late, repeated or lost does no harm.
"""

import logging
import secrets
import threading
from collections.abc import Callable, Sequence
from functools import partial

from games.bots.connect.agenda import Agenda, pause_after
from games.bots.connect.program import Program
from games.bots.connect.server import CannotPlay, Refused, Server, Unavailable
from games.bots.connect.terms import Terms
from games.engine.payloads import Json

logger = logging.getLogger(__name__)

LIST_EVERY_SECONDS = 30  # for what the stream did not bring, as behind a proxy that buffers
TICK_SECONDS = 0.2
MOVE_FIELDS = ("turn", "animal", "count", "from_open")


class Connection:
    """Has a thread each for the stream, the lists, the invitations and every program."""

    def __init__(self, server: Server, programs: Sequence[Program], terms: Terms) -> None:
        self.server, self.programs, self.terms = server, programs, terms
        self._turns, self._invitations = Agenda(), Agenda()
        self._list_now, self._stopped = threading.Event(), threading.Event()
        self._error: Exception | None = None

    def run(self) -> None:
        """Plays until `stop`, or raises what makes that impossible."""
        jobs: list[Callable[[], None]] = [self._listen, self._read_lists]
        jobs += [partial(self._work, self._invitations, self._answer)]
        jobs += [partial(self._work, self._turns, partial(self._move, p)) for p in self.programs]
        try:
            for program in self.programs:
                program.require_started()
            for job in jobs:
                threading.Thread(target=self._run_or_stop, args=[job], daemon=True).start()
            while not self._stopped.wait(TICK_SECONDS):
                for program in self.programs:
                    program.require_started()
        finally:
            self.stop()
        if self._error:
            raise self._error

    def stop(self) -> None:
        self._stopped.set()
        self._list_now.set()

    def _run_or_stop(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            if not self._stopped.is_set():
                self._error = error
                self.stop()

    def _listen(self) -> None:
        failures = 0
        while not self._stopped.is_set():
            try:
                with self.server.stream() as messages:
                    if failures:
                        logger.info("Connected again.")
                    failures = 0
                    self._list_now.set()  # a stream starts with what happens next
                    for message in messages:
                        self._hear(message)
                raise Unavailable("The server ended the stream.")
            except (Unavailable, Refused) as error:
                retry_after = error.retry_after if isinstance(error, Unavailable) else None
                if not failures:
                    logger.warning("Reconnecting. %s", error)
            failures += 1
            self._stopped.wait(pause_after(failures, retry_after))

    def _hear(self, message: Json) -> None:
        if message.get("type") != "match_changed" or message["left"]:
            return
        if message["my_turn"]:
            self._turns.add(message["match"])
        elif message["status"] == "waiting":
            self._invitations.add(message["match"])

    def _read_lists(self) -> None:
        failures = 0
        while not self._stopped.is_set():
            self._list_now.clear()
            try:
                for row in self.server.matches(status="active", my_turn="true"):
                    self._turns.add(row["id"])
                waiting = list(self.server.matches(status="waiting"))
                for row in sorted(waiting, key=lambda row: row["updated_at"]):
                    if _own_status(row) == "invited":
                        self._invitations.add(row["id"])
            except (Unavailable, Refused) as error:
                failures += 1
                retry_after = error.retry_after if isinstance(error, Unavailable) else None
                self._stopped.wait(pause_after(failures, retry_after))
            else:
                failures = 0
                self._list_now.wait(LIST_EVERY_SECONDS)

    def _work(self, agenda: Agenda, act: Callable[[Json], None]) -> None:
        while not self._stopped.is_set():
            if (match_id := agenda.take(TICK_SECONDS)) is None:
                continue
            try:
                act(self.server.get(f"/matches/{match_id}"))
            except Unavailable as error:
                if error.retry_after is not None:
                    logger.warning("Match %s waits %d s. %s", match_id, error.retry_after, error)
                agenda.put_off(match_id, error.retry_after)
                continue
            except Refused as error:
                if error.status not in (404, 409):  # those say only that the match has moved on
                    logger.warning("Match %s: %s", match_id, error)
            agenda.done(match_id)

    def _answer(self, view: Json) -> None:
        if view["status"] != "waiting" or _own_status(view) != "invited":
            return
        match, host = f"/matches/{view['id']}", view["seats"][0]["username"]
        reason = self.terms.objection(view["settings"], self._matches_under_way())
        if reason is None:
            try:
                self.server.post(f"{match}/join", {"entropy": secrets.token_hex(16)})
            except Refused as error:
                if error.status != 403:
                    raise
                reason = "other"
            else:
                logger.info("Match %s: accepted the invitation of %s.", view["id"], host)
                self._turns.add(view["id"])
                return
        self.server.post(f"{match}/leave", {"reason": reason})
        logger.info("Match %s: declined the invitation of %s (%s).", view["id"], host, reason)

    def _matches_under_way(self) -> int:
        rows = [*self.server.matches(status="waiting"), *self.server.matches(status="active")]
        return len({row["id"] for row in rows if _own_status(row) == "playing"})

    def _move(self, program: Program, view: Json) -> None:
        if not view["legal_moves"]:
            return
        move = program.move(view)
        if self._stopped.is_set():
            raise CannotPlay("Stopped.")
        after = self.server.post(
            f"/matches/{view['id']}/moves", {name: move[name] for name in MOVE_FIELDS}
        )
        if after["legal_moves"]:  # built-in bots and plans answer at once
            self._turns.add(view["id"])


def _own_status(match: Json) -> str | None:
    return None if match["you"] is None else str(match["seats"][match["you"]]["status"])
