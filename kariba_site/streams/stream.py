"""One open stream: what it may read, and the text that waits for its reader."""

import asyncio
import json
from datetime import UTC, datetime
from typing import NamedTuple, Self
from uuid import UUID

from accounts.lib.api.codec import to_json
from accounts.lib.api.serializers import Json

ADMISSION_HEADER = "kariba-stream-admission"  # from Django to `app`, which never lets it out
HEARTBEAT = b": still here\n\n"
MAX_WAITING_BYTES = 256 * 1024


class Admission(NamedTuple):
    token_id: UUID
    user_id: UUID
    match_id: UUID | None  # None: all of the user's matches
    after: int | None
    slot_id: UUID | None = None

    def to_header(self) -> str:
        return to_json(self).decode()

    @classmethod
    def from_header(cls, header: bytes) -> Self:
        token_id, user_id, match_id, after, slot_id = json.loads(header)
        match_id, slot_id = match_id and UUID(match_id), slot_id and UUID(slot_id)
        return cls(UUID(token_id), UUID(user_id), match_id, after, slot_id)


def message(data: Json, event_id: int | None = None) -> bytes:
    """Formats a server-sent event. One with no id leaves the reader's last id as it was."""
    id_line = b"" if event_id is None else b"id: %d\n" % event_id
    return b"%sdata: %s\n\n" % (id_line, to_json(data))


def chat_message(data: Json) -> bytes:
    return b"event: chat\n" + message({"type": "chat", **data})


class Stream:
    """The text that waits for one reader. Any thread may `write` and `end`; the loop `read`s."""

    def __init__(self, admission: Admission) -> None:
        self.admission = admission
        # The feed keeps these four.
        self.seq = admission.after or 0  # of the last event written
        self.last_chat: int | None = None  # the last chat message dealt with
        self.since = datetime.min.replace(tzinfo=UTC)  # the reader wants no older news
        self.left: dict[UUID, int] = {}  # departures told: their `seq`, by match
        self.ended = False
        self._loop = asyncio.get_running_loop()
        self._waiting = bytearray()
        self._readable = asyncio.Event()

    def write(self, text: bytes) -> None:
        self._loop.call_soon_threadsafe(self._add, text)

    def end(self) -> None:
        self._loop.call_soon_threadsafe(self._end)

    async def read(self, heartbeat_seconds: float) -> bytes:
        """What is waiting, or a heartbeat after `heartbeat_seconds`. Empty at the end."""
        if not (self._waiting or self.ended):
            self._readable.clear()
            timer = self._loop.call_later(heartbeat_seconds, self._add, HEARTBEAT)
            await self._readable.wait()
            timer.cancel()
        text, self._waiting = bytes(self._waiting), bytearray()
        return text

    def _add(self, text: bytes) -> None:
        if len(self._waiting) > MAX_WAITING_BYTES:
            self._end()  # the reader loses nothing: it resumes from its last id
        if text and not self.ended:
            self._waiting += text
            self._readable.set()

    def _end(self) -> None:
        self.ended = True
        self._readable.set()
