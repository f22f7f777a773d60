"""The clock as arithmetic: when a turn is missed, and what else follows from a match's pace.

It never asks what time it is. Callers bring the moments.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from games.engine import events
from games.engine.events import CLOCK_SET_BACK, DeadlineMoved, Event
from games.engine.settings import LONG_TURN_SECONDS, Settings

LONGEST_WARNING = timedelta(hours=12)
STARTERS = (events.MatchCreated, events.GameStarted, events.MovePlayed)


def deadline(settings: Settings, start: datetime) -> datetime:
    """When a turn that begins at `start` is missed."""
    return start + timedelta(seconds=settings.turn_seconds)


def starts_with(event: Event) -> bool:
    """Whether the clock of a turn, or of the wait for players, counts from this event."""
    set_back = isinstance(event, DeadlineMoved) and event.reason == CLOCK_SET_BACK
    return set_back or isinstance(event, STARTERS)


def moved(due: datetime, added: Iterable[Event]) -> datetime:
    """A turn's deadline, with the time that the `added` events give or take back."""
    return due + timedelta(seconds=sum(e.seconds for e in added if isinstance(e, DeadlineMoved)))


def has_long_turns(settings: Settings) -> bool:
    """Whether the match is slow enough to be rated, and to wait for a vacation."""
    return settings.turn_seconds >= LONG_TURN_SECONDS


def warning(settings: Settings) -> timedelta:
    """How long before the deadline the player to move is reminded."""
    return min(timedelta(seconds=settings.turn_seconds / 4), LONGEST_WARNING)
