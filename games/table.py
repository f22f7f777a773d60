"""A match in memory: its rows, and where its log stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from accounts.models import User
from games.engine.errors import BrokenLog
from games.engine.events import Event
from games.engine.replay import replay
from games.engine.state import State
from games.models import Match, Seat


class Entry(NamedTuple):
    """An event in its place in the log."""

    seq: int
    at: datetime
    deadline: datetime | None
    event: Event


class Position(NamedTuple):
    """What replaying a log gives."""

    state: State
    last: Entry


def position_after(entries: Sequence[Entry], before: Position | None = None) -> Position:
    first = before.last.seq + 1 if before else 1
    if [entry.seq for entry in entries] != list(range(first, first + len(entries))):
        raise BrokenLog("an event is missing")
    if before and not entries:
        return before
    state = replay((entry.event for entry in entries), before.state if before else None)
    return Position(state, entries[-1])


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

    def seat_of(self, user: User | None) -> int | None:
        return seat_among(self.seats, user)


def seat_among(seats: Sequence[Seat], user: User | None) -> int | None:
    return next((seat.number for seat in seats if user and seat.user_id == user.id), None)
