"""A match in memory: its rows, and where its log stands."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from accounts.models import User
from games.engine import clock
from games.engine.errors import BrokenLog
from games.engine.events import Event, MatchAborted, MatchFinished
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

    def add(self, events: Sequence[Event], at: datetime) -> list[Entry]:
        """Plays `events` in memory and sets the deadline. `log.save` stores what this returns."""
        state = replay(events, self.state)
        if state.to_move is None:
            due = None
        elif self.deadline is None or state.turn != self.state.turn:
            due = clock.deadline(state.settings, at)
        else:
            due = clock.moved(self.deadline, events)
        numbered = enumerate(events, self.position.last.seq + 1)
        added = [Entry(seq, at, due, event) for seq, event in numbered]
        self.position = _position(state, added, self.position)
        return added

    def is_due(self, moment: datetime) -> bool:
        due_at = self.position.due_at
        return due_at is not None and due_at <= moment

    def seat_of(self, user: User | None) -> int | None:
        return seat_among(self.seats, user)


def seat_among(seats: Sequence[Seat], user: User | None) -> int | None:
    return next((seat.number for seat in seats if user and seat.user_id == user.id), None)
