"""The clock as arithmetic: when a turn is missed, and what else follows from a match's pace.

It never asks what time it is, nor where a player lives. Callers bring the moments and the zone, and
store the answers in the log, so that a replay needs neither.

A plain clock, with no reserve and no pauses, is a deadline to which seconds are added. Any other is
a `TurnClock`, which counts running time.
"""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import count
from typing import NamedTuple

from games.engine import events
from games.engine.events import CLOCK_SET_BACK, DeadlineMoved, Event, Span
from games.engine.settings import LONG_TURN_SECONDS, LONG_WITH_RESERVE_SECONDS, Pause, Settings
from games.engine.state import State

LONGEST_WARNING = timedelta(hours=12)
STARTERS = (events.MatchCreated, events.GameStarted, events.MovePlayed)
GIFTS = ("more_time", "moderator", "repair")  # the reasons that add running time
NIGHT_BEGINS, NIGHT_ENDS = time(22), time(8)
SATURDAY = 5
DAY = timedelta(days=1)
NEVER = datetime.max.replace(tzinfo=UTC)


class Stop(NamedTuple):
    """A time in which the clock stands still."""

    start: datetime
    end: datetime
    reason: str  # a pause's name, or the reason of a `DeadlineMoved`


@dataclass(frozen=True, slots=True)
class TurnClock:
    """One turn's running time: what passes after `start`, outside every pause and stop."""

    start: datetime
    turn_seconds: int
    gift_seconds: int = 0
    reserve_seconds: int = 0
    pauses: tuple[Pause, ...] = ()
    zone: tzinfo = UTC
    stops: Mapping[str, tuple[Span, ...]] = field(default_factory=dict)  # by reason

    @property
    def seconds(self) -> int:
        """All the running time that the turn has."""
        return self.turn_seconds + self.gift_seconds + self.reserve_seconds

    @property
    def deadline(self) -> datetime:
        return self.after(timedelta(seconds=self.seconds))

    @property
    def reserve_from(self) -> datetime:
        """When the turn's own time and its gifts are used up."""
        return self.after(timedelta(seconds=self.turn_seconds + self.gift_seconds))

    @property
    def warn_at(self) -> datetime:
        """When so little running time is left that the player is reminded."""
        left = _warning(self.turn_seconds + self.reserve_seconds)
        return self.after(timedelta(seconds=self.seconds) - left)

    def after(self, running: timedelta) -> datetime:
        """The first moment at which the clock has run for so long."""
        runs = self._runs()
        start, end = next(runs)
        while running > end - start:
            running -= end - start
            start, end = next(runs)
        return start + running

    def left(self, moment: datetime) -> timedelta:
        """The running time that remains at `moment`, with the reserve."""
        left = timedelta(seconds=self.seconds)
        for start, end in self._runs():
            if start >= moment or left <= timedelta():
                break
            left -= min(end, moment) - start
        return max(left, timedelta())

    def reserve_used(self, moment: datetime) -> int:
        """What a move at `moment` takes from the reserve. A part of a second is free."""
        return max(0, self.reserve_seconds - math.ceil(self.left(moment).total_seconds()))

    def stop_at(self, moment: datetime) -> Stop | None:
        """The stop that holds the clock at `moment`, with the time when it runs again as its end.

        Of several, it is the one that lasts longest.
        """
        resumes = next(start for start, end in self._runs() if end > moment)
        if not self.start <= moment < resumes:
            return None
        paused = replace(self, start=moment, stops={})
        until = next(paused._runs())[0]
        holding = [each for each in self._stops() if each.start <= moment and until < each.end]
        holding = holding or [each for each in paused._pauses(moment) if each.end > moment]
        return max(holding, key=lambda each: each.end)._replace(end=resumes)

    def runs_until(self, moment: datetime) -> datetime:
        """When the clock next stops after `moment`."""
        return next(end for _start, end in self._runs() if end > moment)

    def stopped(self, reason: str, spans: Iterable[Span]) -> "TurnClock":
        """The same clock, with `spans` in place of the stops that it had for `reason`."""
        joined: list[Span] = []
        began = math.floor(self.start.timestamp())
        for start, end in sorted((max(start, began), end) for start, end in spans if end > began):
            if joined and start <= joined[-1][1]:
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
            elif start < end:
                joined.append((start, end))
        return replace(self, stops={**self.stops, reason: tuple(joined)})

    def _runs(self) -> Iterator[tuple[datetime, datetime]]:
        """Yields the stretches in which the clock runs. Stops that overlap count once."""
        resumes = self.start.astimezone(UTC)
        for stop in heapq.merge(self._stops(), self._pauses(NEVER)):
            if stop.start > resumes:
                yield resumes, stop.start
            resumes = max(resumes, stop.end)
        yield resumes, NEVER

    def _stops(self) -> list[Stop]:
        return sorted(
            Stop(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC), reason)
            for reason, spans in self.stops.items()
            for start, end in spans
        )

    def _pauses(self, until: datetime) -> Iterator[Stop]:
        """Yields the nights and weekends that begin by `until`, from those around `start` on."""
        today = self.start.astimezone(self.zone).date()
        for day in (today + ahead * DAY for ahead in count(-1)) if self.pauses else ():
            for pause in self._pauses_from(day):
                if pause.start > until:
                    return
                yield pause

    def _pauses_from(self, day: date) -> Iterator[Stop]:
        if "weekends" in self.pauses and day.weekday() == SATURDAY:
            yield Stop(self._at(day, time()), self._at(day + 2 * DAY, time()), "weekends")
        if "nights" in self.pauses:
            yield Stop(self._at(day, NIGHT_BEGINS), self._at(day + DAY, NIGHT_ENDS), "nights")

    def _at(self, day: date, hour: time) -> datetime:
        """A local time as UTC, since Python adds and compares times of one zone by the wall."""
        return datetime.combine(day, hour, self.zone).astimezone(UTC)


def is_plain(settings: Settings) -> bool:
    """Whether the match has neither a reserve nor pauses."""
    return not (settings.reserve_seconds or settings.pauses)


def of_turn(state: State, start: datetime, zone: tzinfo | None) -> TurnClock:
    """The clock of the turn that began at `start`. A mover with no zone, a bot, has no pauses."""
    gifts, stops = 0, dict[str, tuple[Span, ...]]()
    for each in state.extensions:
        if each.reason == CLOCK_SET_BACK:
            stops = {}
        elif each.reason in GIFTS and not each.stops:
            gifts += each.seconds
        else:
            stops[each.reason] = each.stops
    reserve = 0 if state.to_move is None else state.reserve_left(state.to_move)
    pauses = state.settings.pauses if zone else ()
    return TurnClock(start, state.settings.turn_seconds, gifts, reserve, pauses, zone or UTC, stops)


def span(start: datetime, end: datetime) -> Span:
    """A stop in whole seconds, rounded in the player's favour."""
    return math.floor(start.timestamp()), math.ceil(end.timestamp())


def deadline(settings: Settings, start: datetime) -> datetime:
    """When a turn that begins at `start` is missed, on a plain clock."""
    return start + timedelta(seconds=settings.turn_seconds)


def starts_with(event: Event) -> bool:
    """Whether the clock of a turn, or of the wait for players, counts from this event."""
    set_back = isinstance(event, DeadlineMoved) and event.reason == CLOCK_SET_BACK
    return set_back or isinstance(event, STARTERS)


def moved(due: datetime, added: Iterable[Event]) -> datetime:
    """A plain clock's deadline, with the time that the `added` events give or take back."""
    return due + timedelta(seconds=sum(e.seconds for e in added if isinstance(e, DeadlineMoved)))


def has_long_turns(settings: Settings) -> bool:
    """Whether the match is slow enough to be rated, and to wait for a vacation."""
    turn, reserve = settings.turn_seconds, settings.reserve_seconds
    return turn >= LONG_WITH_RESERVE_SECONDS and turn + reserve >= LONG_TURN_SECONDS


def warning(settings: Settings) -> timedelta:
    """How long before the deadline the player to move is reminded, on a plain clock."""
    return _warning(settings.turn_seconds)


def _warning(seconds: int) -> timedelta:
    return min(timedelta(seconds=seconds / 4), LONGEST_WARNING)
