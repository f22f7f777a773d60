"""Time that does not count against the player to move.

Each function compares what this turn is owed with what its log shows was given, so it may be
called any number of times. The sums here are for plain clocks. `stops` has those for a clock
with a reserve or pauses.
"""

import math
from datetime import datetime, timedelta

from games.engine import clock
from games.engine.events import DeadlineMoved, Event
from games.services import stops
from games.store import outages
from games.store.table import Table


def owed(table: Table, now: datetime) -> list[Event]:
    """All the time that the turn must get before its deadline is judged."""
    if not clock.is_plain(table.state.settings):
        return stops.owed(table, now)
    return for_outages(table) + for_review(table) + for_vacation(table, now)


def for_vacation(table: Table, now: datetime) -> list[Event]:
    """Adds the rest of the mover's vacation, or takes back what they did not use."""
    seat = table.state.to_move
    if seat is None:
        return []
    user = table.seats[seat].user
    may_be_owed = table.state.extensions or (user and user.vacation_from)
    if not (may_be_owed and table.match.waits_for_vacation):
        return []
    if not clock.is_plain(table.state.settings):
        return stops.for_vacation(table, now)
    began = int(table.position.since.timestamp())
    given = [each.paused_until for each in table.state.extensions if each.paused_until]
    given_until = max([began, *given[-1:]])
    if user and user.vacation_from and user.vacation_until and user.vacation_from <= now:
        given_until = max(given_until, int(user.vacation_from.timestamp()))
        until = max(began, int(user.vacation_until.timestamp()))
    else:  # they are back, and the dates of that vacation may have made way for the next one's
        until = min(given_until, max(began, int(now.timestamp())))
        if until < given_until:  # after a step back, now may be before the vacation's start
            seconds = max(until - given_until, -_last_vacation_given(table))
            return [DeadlineMoved("vacation", seconds, seat, paused_until=until)]
    if until == given_until:
        return []
    return [DeadlineMoved("vacation", until - given_until, seat, paused_until=until)]


def _last_vacation_given(table: Table) -> int:
    """The seconds that this turn still holds from the latest time that vacation was added."""
    held = 0
    for each in table.state.extensions:
        if each.reason == "vacation":
            held = each.seconds if each.seconds > 0 else max(0, held + each.seconds)
    return held


def for_review(table: Table) -> list[Event]:
    """Adds the hour in which a ban can still be lifted, so that it costs the player nothing."""
    seat = table.state.to_move
    user = None if seat is None else table.seats[seat].user
    if not (user and user.held_from and user.held_until):
        return []
    held = user.held_until - max(user.held_from, table.position.since)
    if events := _owed(table, "review", held):
        return events
    # What this turn was given may have been for an earlier ban.
    falls_within = table.deadline and user.held_from < table.deadline < user.held_until
    return [DeadlineMoved("review", math.ceil(held.total_seconds()))] if falls_within else []


def for_outages(table: Table) -> list[Event]:
    return _owed(table, "outage", outages.time_down_since(table.position.since))


def _owed(table: Table, reason: str, in_all: timedelta) -> list[Event]:
    seconds = math.ceil(in_all.total_seconds()) - table.state.time_given(reason)
    return [DeadlineMoved(reason, seconds)] if seconds > 0 else []
