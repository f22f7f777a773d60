"""Keeps each open stream up to date. A step that fails can be taken again."""

import logging
import time
from collections.abc import Iterable
from uuid import UUID

from django.db import Error as DatabaseFault

from kariba_site.streams import changes, slots, standing, telling
from kariba_site.streams.standing import Standing
from kariba_site.streams.stream import Stream

logger = logging.getLogger(__name__)

LOOK_FAR_SECONDS = 5.0
REVIEW_SECONDS = 15.0
OPENING = b": open\n\n"


class Feed:
    def __init__(self) -> None:
        self.arrivals: set[Stream] = set()
        self.by_match: dict[UUID, set[Stream]] = {}
        self.by_user: dict[UUID, set[Stream]] = {}
        self.changes = changes.Changes()
        self.slots = slots.Holder()
        self.untold: set[UUID] = set()
        self.look_far_at = 0.0
        self.review_at = time.monotonic() + REVIEW_SECONDS

    def is_empty(self) -> bool:
        return not (self.arrivals or self.by_match or self.by_user or self.slots.freed)

    def add(self, stream: Stream) -> None:
        self.arrivals.add(stream)
        self.slots.hold(stream.grant.slot_id)

    def remove(self, stream: Stream) -> None:
        self.arrivals.discard(stream)
        self.slots.free(stream.grant.slot_id)
        audiences, key = self._audience_of(stream)
        audiences.get(key, set()).discard(stream)
        if not audiences.get(key):
            audiences.pop(key, None)

    def step(self) -> None:
        if time.monotonic() >= self.review_at:
            self._review()
        if time.monotonic() >= self.look_far_at:
            self.untold |= self.changes.with_latecomers()
            self.look_far_at = time.monotonic() + LOOK_FAR_SECONDS
        self.untold |= self.changes.recent()
        if self.untold:
            self._tell_changes()
        # After the changes, so that whatever happens after a stream's first byte is news to it.
        if self.arrivals:
            self._admit(list(self.arrivals))
        self.slots.save()

    def _review(self) -> None:
        """The only work that grows with the audience: ended tokens, and very late commits."""
        for match_id, seq in standing.seqs_of(self.by_match):
            if any(stream.seq < seq for stream in self.by_match[match_id]):
                self.untold.add(match_id)
        self._check_tokens([*self.by_match.values(), *self.by_user.values()])
        self.slots.renew()
        self.review_at = time.monotonic() + REVIEW_SECONDS

    def _tell_changes(self) -> None:
        followed = changes.concerning(self.by_user, self.untold) if self.by_user else set()
        matches = standing.of_matches(followed.union(filter(self.by_match.get, self.untold)))
        self._check_tokens(
            [self.by_match.get(match.id, ()) for match in matches]
            + [self.by_user.get(user_id, ()) for match in matches for user_id in match.seats]
        )
        for match in matches:
            self._tell_match(match)
            for user_id in match.seats:
                for stream in self.by_user.get(user_id, ()):
                    telling.write_news(match, stream)
            if match.was_left and match.id in followed:
                self._tell_leavers(match)
        self.untold.clear()

    def _tell_leavers(self, match: Standing) -> None:
        for leaving in standing.leavings(match=match.id):
            self._check_tokens([self.by_user.get(leaving.user_id, ())])
            for stream in self.by_user.get(leaving.user_id, ()):
                telling.write_leaving(leaving, stream)

    def _admit(self, streams: list[Stream]) -> None:
        self._check_tokens([streams])
        streams = [stream for stream in streams if stream in self.arrivals]
        for stream in streams:
            if not stream.grant.match_id:
                telling.write_missed_news(stream)
            audiences, key = self._audience_of(stream)
            audiences.setdefault(key, set()).add(stream)
        match_ids = {stream.grant.match_id for stream in streams if stream.grant.match_id}
        matches = standing.of_matches(match_ids)
        self._check_tokens(self.by_match[each] - self.arrivals for each in match_ids)
        for match in matches:
            self._tell_match(match)
        for stream in streams:
            stream.write(OPENING)
        self.arrivals.clear()

    def _tell_match(self, match: Standing) -> None:
        audience = self.by_match.get(match.id, set())
        self._end([each for each in audience if not match.is_open_to(each.grant.user_id)])
        try:
            telling.write_events(match, audience)
            telling.write_chat(match, audience)
        except DatabaseFault:
            raise
        except Exception:
            logger.exception("Match %s cannot be streamed", match.id)
            self._end(list(audience))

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
