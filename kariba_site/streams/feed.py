"""Writes to each open stream what its reader may see. A step that fails can be taken again."""

import logging
import time
from collections.abc import Iterable
from uuid import UUID

from django.db import Error as DatabaseFault
from django.utils import timezone

from games import log, selectors
from kariba_site.streams import standing
from kariba_site.streams.changes import NEAR, Changes
from kariba_site.streams.standing import Standing
from kariba_site.streams.stream import Stream, message

logger = logging.getLogger(__name__)

REVIEW_SECONDS = 5.0
OPENING = b": open\n\n"


class Feed:
    def __init__(self) -> None:
        self.arrivals: set[Stream] = set()
        self.by_match: dict[UUID, set[Stream]] = {}
        self.by_user: dict[UUID, set[Stream]] = {}
        self.changes = Changes()
        self.untold: set[UUID] = set()
        self.review_at = 0.0

    def is_empty(self) -> bool:
        return not (self.arrivals or self.by_match or self.by_user)

    def add(self, stream: Stream) -> None:
        self.arrivals.add(stream)

    def remove(self, stream: Stream) -> None:
        self.arrivals.discard(stream)
        audiences, key = self._audience_of(stream)
        audiences.get(key, set()).discard(stream)
        if not audiences.get(key):
            audiences.pop(key, None)

    def step(self) -> None:
        if time.monotonic() >= self.review_at:
            self._review()
        self.untold |= self.changes.recent()
        self._tell_changes()
        # Last, so that whatever happens after a stream's first byte is news to it.
        for stream in list(self.arrivals):
            self._admit(stream)

    def _review(self) -> None:
        """Finds what the quick look cannot: ended tokens, and commits that came late."""
        self.untold |= self.changes.with_latecomers()
        for match_id, seq in standing.seqs_of(self.by_match):
            if any(stream.seq < seq for stream in self.by_match[match_id]):
                self.untold.add(match_id)
        self._check_tokens([*self.by_match.values(), *self.by_user.values()])
        self.review_at = time.monotonic() + REVIEW_SECONDS

    def _tell_changes(self) -> None:
        wanted = self.untold if self.by_user else filter(self.by_match.get, self.untold)
        matches = standing.of_matches(wanted)
        self._check_tokens(
            [self.by_match.get(match.id, ()) for match in matches]
            + [self.by_user.get(user_id, ()) for match in matches for user_id in match.seats]
        )
        for match in matches:
            self._tell_events(match)
            for user_id in match.seats:
                for stream in self.by_user.get(user_id, ()):
                    stream.write(_news(match, user_id))
        self.untold.clear()

    def _admit(self, stream: Stream) -> None:
        audiences, key = self._audience_of(stream)
        audiences.setdefault(key, set()).add(stream)
        if stream.grant.match_id:
            self._check_tokens([[stream]])
            for match in standing.of_matches([key]):
                self._tell_events(match)
        else:
            stream.write(_missed_news(key, stream.grant.after))
        stream.write(OPENING)
        self.arrivals.discard(stream)

    def _tell_events(self, match: Standing) -> None:
        audience = self.by_match.get(match.id, set())
        self._end([each for each in audience if not match.is_open_to(each.grant.user_id)])
        behind = [each for each in audience if each.seq < match.seq]
        try:
            _write_events(match, behind)
        except DatabaseFault:
            raise
        except Exception:
            logger.exception("Match %s cannot be streamed", match.id)
            self._end(behind)

    def _check_tokens(self, audiences: Iterable[Iterable[Stream]]) -> None:
        streams = [stream for audience in audiences for stream in audience]
        valid = standing.valid_among({stream.grant.token_id for stream in streams})
        self._end([stream for stream in streams if stream.grant.token_id not in valid])

    def _end(self, streams: list[Stream]) -> None:
        for stream in streams:
            self.remove(stream)
            stream.end()

    def _audience_of(self, stream: Stream) -> tuple[dict[UUID, set[Stream]], UUID]:
        grant = stream.grant
        return (self.by_match, grant.match_id) if grant.match_id else (self.by_user, grant.user_id)


def _write_events(match: Standing, streams: list[Stream]) -> None:
    if not streams:
        return
    # No further than the seats that were read: by then, a seat may be someone else's.
    entries = log.entries(match.id, min(stream.seq for stream in streams), until=match.seq)
    texts: dict[tuple[int | None, int], bytes] = {}  # a crowd of watchers shares one
    for stream in streams:
        seat = match.seats.get(stream.grant.user_id)
        if (seat, stream.seq) not in texts:
            shown = (selectors.entry_view(each, seat) for each in entries if each.seq > stream.seq)
            texts[seat, stream.seq] = b"".join(message(each, each["seq"]) for each in shown)
        stream.write(texts[seat, stream.seq])
        stream.seq = match.seq


def _news(match: Standing, user_id: UUID) -> bytes:
    return message(match.news_for(user_id), standing.place_of(match.updated_at))


def _missed_news(user_id: UUID, after: int | None) -> bytes:
    """It ends with a bare id, so that a reader who has had no news can resume too."""
    now = standing.place_of(timezone.now())
    missed = []
    if after is not None:
        missed = standing.changed_for(user_id, standing.moment_of(after) - NEAR)
    return b"".join(_news(match, user_id) for match in missed) + b"id: %d\n\n" % now
