"""A match in memory: its rows, and where its log stands."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from accounts.models import User
from games.engine import clock
from games.engine.errors import BrokenLog
from games.engine.events import DeadlineMoved, Event, MatchAborted, MatchFinished
from games.engine.replay import replay
from games.engine.state import State
from games.models import Match, Seat

WAIT_FOR_PLAYERS = timedelta(days=14)


class Entry(NamedTuple):
    """An event in its place in the log."""

    seq: int
    at: datetime
    deadline: datetime | None
    event: Event


class Position(NamedTuple):
    """Where a log stands: the state after replaying it, and its last entry."""

    state: State
    last: Entry
    since: datetime  # when this turn began, or the wait for players
    finished_at: datetime | None = None  # when it was finished or aborted

    @property
    def due_at(self) -> datetime | None:
        waiting = self.state.status == "waiting"
        return self.since + WAIT_FOR_PLAYERS if waiting else self.last.deadline


def position_after(entries: Sequence[Entry], before: Position | None = None) -> Position:
    first = before.last.seq + 1 if before else 1
    if [entry.seq for entry in entries] != list(range(first, first + len(entries))):
        raise BrokenLog("an event is missing")
    if before and not entries:
        return before
    state = replay((entry.event for entry in entries), before.state if before else None)
    return _position(state, entries, before)


def walk(entries: Iterable[Entry]) -> Iterator[tuple[State, Entry, State]]:
    """Yields each entry of a whole log, between the states before and after it.

    Nothing comes before the first, so it has its own state on both sides.
    """
    before = None
    for entry in entries:
        after = replay([entry.event], before)
        yield before or after, entry, after
        before = after


def _position(state: State, entries: Sequence[Entry], before: Position | None) -> Position:
    starts = [entry.at for entry in entries if clock.starts_with(entry.event)]
    since = before.since if before and not starts else starts[-1]
    ends = (entry.at for entry in entries if isinstance(entry.event, MatchFinished | MatchAborted))
    return Position(state, entries[-1], since, next(ends, before.finished_at if before else None))


@dataclass
class Table:
    match: Match
    seats: list[Seat]
    position: Position

    @property
    def state(self) -> State:
        return self.position.state

    @property
    def deadline(self) -> datetime | None:
        return self.position.last.deadline

    @property
    def mover(self) -> User | None:
        seat = self.state.to_move
        return None if seat is None else self.seats[seat].user

    @property
    def turn_clock(self) -> clock.TurnClock:
        """The running time of the turn under way, in a match with a reserve or pauses."""
        return self._clock(self.state, self.position.since)

    @property
    def may_have_departures(self) -> bool:
        """False if each event since the first has filled a seat, so that nobody can have left."""
        taken = len(self.seats) - len(self.state.seats_that_are("open"))
        return self.position.last.seq > 1 + taken

    def add(self, events: Sequence[Event], at: datetime) -> list[Entry]:
        """Plays `events` in memory and sets the deadline. `log.save` stores what this returns."""
        state = replay(events, self.state)
        due = self._deadline_after(events, state, at)
        numbered = enumerate(events, self.position.last.seq + 1)
        added = [Entry(seq, at, due, event) for seq, event in numbered]
        self.position = _position(state, added, self.position)
        return added

    def is_due(self, moment: datetime) -> bool:
        due_at = self.position.due_at
        return due_at is not None and due_at <= moment

    def seat_of(self, user: User | None) -> int | None:
        return seat_among(self.seats, user)

    def _deadline_after(
        self, events: Sequence[Event], state: State, at: datetime
    ) -> datetime | None:
        if state.to_move is None:
            return None
        is_plain = clock.is_plain(state.settings)
        if self.deadline is None or state.turn != self.state.turn:
            return (
                clock.deadline(state.settings, at) if is_plain else self._clock(state, at).deadline
            )
        if is_plain:
            return clock.moved(self.deadline, events)
        if not any(isinstance(event, DeadlineMoved) for event in events):
            return self.deadline
        starts_again = any(map(clock.starts_with, events))
        return self._clock(state, at if starts_again else self.position.since).deadline

    def _clock(self, state: State, start: datetime) -> clock.TurnClock:
        name = "" if state.to_move is None else self.seats[state.to_move].time_zone
        return clock.of_turn(state, start, zone_named(name) if name else None)


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:  # the zone database has dropped it, and the match must go on
        return UTC


def seat_among(seats: Sequence[Seat], user: User | None) -> int | None:
    if user:
        for seat in seats:
            if seat.user_id == user.id:
                return seat.number
    return None
