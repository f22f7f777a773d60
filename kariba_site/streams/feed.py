"""Keeps every open stream up to date, one `step` at a time. A failed step can be run again."""

import logging
import time
from collections.abc import Iterable
from uuid import UUID

from django import db

from games import access
from games.models import Departure
from kariba_site.db.epoch import current_epoch
from kariba_site.streams import changes, slots, snapshots, writers
from kariba_site.streams.entrance import Entrance
from kariba_site.streams.snapshots import MatchSnapshot
from kariba_site.streams.stream import Stream

logger = logging.getLogger(__name__)

LONG_LOOK_SECONDS = 5.0
REVIEW_SECONDS = 15.0
WATCHERS_SECONDS = 0.5
OPENING = b": open\n\n"


class Feed:
    def __init__(self) -> None:
        self.entrance = Entrance()
        self.arrivals: set[Stream] = set()  # past the entrance, and not yet caught up
        self.by_match: dict[UUID, set[Stream]] = {}
        self.by_user: dict[UUID, set[Stream]] = {}
        self.private_watchers: set[Stream] = set()  # let in by a right that they may lose
        self.watchers_at = 0.0
        self.changes = changes.Changes()
        self.slots = slots.Holder()
        self.changed: set[UUID] = set()
        self.epoch: str | None = None
        self.long_look_at = 0.0
        self.review_at = time.monotonic() + REVIEW_SECONDS

    def is_empty(self) -> bool:
        streams = self.entrance.waiting or self.arrivals or self.by_match or self.by_user
        return not (streams or self.slots.freed)

    def add(self, stream: Stream) -> None:
        self.entrance.add(stream)
        self.slots.hold(stream.admission.slot_id)

    def remove(self, stream: Stream) -> None:
        self.entrance.remove(stream)
        self.arrivals.discard(stream)
        self.private_watchers.discard(stream)
        self.slots.free(stream.admission.slot_id)
        audiences, key = self._audience_of(stream)
        audiences.get(key, set()).discard(stream)
        if not audiences.get(key):
            audiences.pop(key, None)

    def step(self) -> None:
        if time.monotonic() >= self.review_at:
            self._review()
        if time.monotonic() >= self.long_look_at:
            self._end_all_if_restored()
            self.changed |= self.changes.with_late_commits()
            self.long_look_at = time.monotonic() + LONG_LOOK_SECONDS
        if time.monotonic() >= self.watchers_at:
            self._check_watchers(self.private_watchers)
            self.watchers_at = time.monotonic() + WATCHERS_SECONDS
        self.changed |= self.changes.recent()
        if self.changed:
            self._write_changes()
        # After the changes, so that whatever happens after a stream's first byte is news to it.
        self.arrivals.update(self.entrance.next_ones())
        if streams := list(self.arrivals):
            began = time.monotonic()
            self._admit(streams)
            self.entrance.charge(streams, time.monotonic() - began)
        self.slots.save()

    def _review(self) -> None:
        """Looks for ended tokens and very late commits. Only this grows with the audience."""
        for match_id, seq in snapshots.seqs_of(self.by_match):
            if any(stream.seq < seq for stream in self.by_match[match_id]):
                self.changed.add(match_id)
        self._check_tokens([*self.by_match.values(), *self.by_user.values()])
        self.slots.renew()
        self.review_at = time.monotonic() + REVIEW_SECONDS

    def _end_all_if_restored(self) -> None:
        """Ends every stream after a restore, since its reader may hold events that are gone."""
        before, self.epoch = self.epoch, current_epoch()
        if before not in (None, self.epoch):
            audiences = [*self.by_match.values(), *self.by_user.values()]
            self._end([stream for audience in audiences for stream in audience])

    def _write_changes(self) -> None:
        followed = changes.concerning(self.by_user, self.changed) if self.by_user else set()
        matches = snapshots.of_matches(followed.union(filter(self.by_match.get, self.changed)))
        if matches:
            self._end_all_if_restored()
        self._check_tokens(
            [self.by_match.get(match.id, ()) for match in matches]
            + [self.by_user.get(user_id, ()) for match in matches for user_id in match.seats]
        )
        for match in matches:
            self._write_match(match)
            for user_id in match.seats:
                for stream in self.by_user.get(user_id, ()):
                    writers.write_news(match, stream)
            if match.was_left and match.id in followed:
                self._write_departures(match)
        self.changed.clear()

    def _write_departures(self, match: MatchSnapshot) -> None:
        for departure in Departure.objects.filter(match=match.id):
            self._check_tokens([self.by_user.get(departure.user_id, ())])
            for stream in self.by_user.get(departure.user_id, ()):
                writers.write_departure(departure, stream)

    def _admit(self, streams: list[Stream]) -> None:
        self._check_tokens([streams])
        streams = [stream for stream in streams if stream in self.arrivals]
        for stream in streams:
            if not stream.admission.match_id:
                writers.write_missed_news(stream)
            audiences, key = self._audience_of(stream)
            audiences.setdefault(key, set()).add(stream)
        match_ids = {stream.admission.match_id for stream in streams if stream.admission.match_id}
        matches = snapshots.of_matches(match_ids)
        self._check_tokens(self.by_match[each] - self.arrivals for each in match_ids)
        for match in matches:
            for stream in self.by_match.get(match.id, set()) & self.arrivals:
                stream.seq = min(stream.seq, match.seq)  # it may resume from before a restore
            self._write_match(match)
        for stream in streams:
            stream.write(OPENING)
        self.arrivals.clear()

    def _write_match(self, match: MatchSnapshot) -> None:
        audience = self.by_match.get(match.id, set())
        seatless = {each for each in audience if not match.is_open_to(each.admission.user_id)}
        self.private_watchers -= audience
        self.private_watchers |= seatless
        self._check_watchers(seatless)
        try:
            writers.write_events(match, audience)
            writers.write_chat(match, audience)
        except db.Error:
            raise
        except Exception:
            logger.exception("Match %s cannot be streamed", match.id)
            self._end(list(audience))

    def _check_watchers(self, streams: Iterable[Stream]) -> None:
        """Ends those of these streams of private matches whose reader may not watch."""
        for batch in snapshots.batches(streams):
            wanted = {each: (each.admission.match_id, each.admission.user_id) for each in batch}
            allowed = access.private_watchers(
                {match_id for match_id, _ in wanted.values() if match_id},
                {user_id for _, user_id in wanted.values()},
            )
            self._end([stream for stream, pair in wanted.items() if pair not in allowed])

    def _check_tokens(self, audiences: Iterable[Iterable[Stream]]) -> None:
        streams = [stream for audience in audiences for stream in audience]
        valid = snapshots.valid_among({stream.admission.token_id for stream in streams})
        self._end([stream for stream in streams if stream.admission.token_id not in valid])

    def _end(self, streams: list[Stream]) -> None:
        for stream in streams:
            self.remove(stream)
            stream.end()

    def _audience_of(self, stream: Stream) -> tuple[dict[UUID, set[Stream]], UUID]:
        admission = stream.admission
        return (
            (self.by_match, admission.match_id)
            if admission.match_id
            else (self.by_user, admission.user_id)
        )
