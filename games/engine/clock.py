"""The clock as arithmetic: when a turn is missed, and what else follows from a match's pace.

It never asks what time it is. Callers bring the moments.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from games.engine.events import DeadlineMoved, Event
from games.engine.settings import LONG_TURN_SECONDS, Settings

LONGEST_WARNING = timedelta(hours=12)


def deadline(settings: Settings, start: datetime) -> datetime:
    """When a turn that begins at `start` is missed."""
    return start + timedelta(seconds=settings.turn_seconds)


def moved(due: datetime, events: Iterable[Event]) -> datetime:
    """A turn's deadline, with the time that `events` give or take back."""
    return due + timedelta(seconds=sum(e.seconds for e in events if isinstance(e, DeadlineMoved)))


def has_long_turns(settings: Settings) -> bool:
    """Whether the match is slow enough to be rated, and to wait for a vacation."""
    return settings.turn_seconds >= LONG_TURN_SECONDS


def warning(settings: Settings) -> timedelta:
    """How long before the deadline the player to move is reminded."""
    return min(timedelta(seconds=settings.turn_seconds / 4), LONGEST_WARNING)
