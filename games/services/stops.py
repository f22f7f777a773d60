"""What stops a clock that has a reserve or pauses: vacation, outages and a ban's review.

Each is logged as the spans that it covers, so that time in which several overlap counts once. The
functions compare those with what the log holds, so they may be called any number of times.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from games.engine import clock
from games.engine.clock import TurnClock
from games.engine.events import DeadlineMoved, Event, MovePlayed, Span
from games.store import outages
from games.store.table import Table


def charged(table: Table, events: Sequence[Event], now: datetime) -> Sequence[Event]:
    """The same events, with the move among them charged for the reserve that it has used.

    Outages and reviews reach the log only at the deadline, so it looks for them here, though
    only for a move that would draw on the reserve.
    """
    if not table.state.settings.reserve_seconds:
        return events
    return [
        replace(each, reserve_used=_reserve_used(table, now))
        if isinstance(each, MovePlayed) and each.turn == table.state.turn
        else each
        for each in events
    ]


def for_vacation(table: Table, now: datetime) -> list[Event]:
    return _changes(table, {"vacation": _vacations(table, now)})


def owed(table: Table, now: datetime) -> list[Event]:
    """All the stops that the log lacks."""
    return _changes(table, _all(table, now))


def for_undone_outages(table: Table) -> list[Event]:
    """Takes back what was given for a step forward that the server's clock has since undone."""
    was_given = table.turn_clock.stops.get("outage")
    return _changes(table, {"outage": _outages(table)}) if was_given else []


def for_span(table: Table, reason: str, start: datetime, end: datetime) -> list[Event]:
    """Stops the clock from `start` to `end`, beside the stops that it has for `reason`."""
    return _changes(table, {reason: [*_logged(table, reason), clock.span(start, end)]})


def _reserve_used(table: Table, now: datetime) -> int:
    turn = table.turn_clock
    if not turn.reserve_used(now):
        return 0
    # The gaps come first: one that is recorded between the two queries is then in both.
    gaps = [clock.span(*each) for each in outages.unrecorded(now)]
    spans = _all(table, now)
    spans["outage"] += gaps
    for reason, its_spans in spans.items():
        turn = turn.stopped(reason, its_spans)
    return turn.reserve_used(now)


def _changes(table: Table, spans: dict[str, list[Span]]) -> list[Event]:
    """An event for each reason whose `spans` move the deadline. Its `seconds` say how far."""
    events: list[Event] = []
    turn = table.turn_clock
    for reason, its_spans in spans.items():
        changed = turn.stopped(reason, its_spans)
        if changed.stops[reason] != turn.stops.get(reason, ()) and (by := _shift(turn, changed)):
            seat = table.state.to_move if reason == "vacation" else None
            events.append(DeadlineMoved(reason, by, seat, stops=changed.stops[reason]))
            turn = changed
    return events


def _shift(before: TurnClock, after: TurnClock) -> int:
    seconds = (after.deadline - before.deadline).total_seconds()
    return math.ceil(seconds) if seconds > 0 else math.floor(seconds)


def _all(table: Table, now: datetime) -> dict[str, list[Span]]:
    return {
        "vacation": _vacations(table, now),
        "outage": [*_logged(table, "outage"), *_outages(table)],
        "review": [*_logged(table, "review"), *_review(table)],
    }


def _vacations(table: Table, now: datetime) -> list[Span]:
    """The mover's latest vacation, and as much of this turn's earlier ones as they took."""
    user, latest = table.mover, []
    if not table.match.waits_for_vacation:
        return []
    if user and user.vacation_from and user.vacation_until and user.vacation_from <= now:
        latest = [clock.span(user.vacation_from, user.vacation_until)]
    over_by = latest[0][0] if latest else math.floor(now.timestamp())
    return [(start, min(end, over_by)) for start, end in _logged(table, "vacation")] + latest


def _outages(table: Table) -> list[Span]:
    return [clock.span(*each) for each in outages.spans_since(table.position.since)]


def _review(table: Table) -> list[Span]:
    if (user := table.mover) and user.held_from and user.held_until:
        return [clock.span(user.held_from, user.held_until)]
    return []


def _logged(table: Table, reason: str) -> Sequence[Span]:
    return table.turn_clock.stops.get(reason, ())
