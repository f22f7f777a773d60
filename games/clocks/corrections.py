"""Correcting the deadlines that were set while the clock showed a later time than it does."""

import math
from dataclasses import replace
from datetime import datetime

from django.db.models import Max
from django.utils import timezone

from games.engine import clock
from games.engine.events import CLOCK_SET_BACK, DeadlineMoved, Event
from games.models import Match
from games.services import stops, time_owed
from games.services.advance import advance
from games.store import clock_steps, index, log, outages
from games.store.broken_matches import left_to_newer_release
from games.store.log import MatchId
from games.store.table import Table


def match_ids(most: int) -> list[MatchId]:
    """Running matches whose last change lies in the future."""
    now = timezone.now()
    latest = Match.objects.aggregate(at=Max("updated_at"))["at"]
    if latest is None or latest <= now + clock_steps.TOLERANCE:
        return []
    clock_steps.note_future_stamp(latest)
    ahead = Match.objects.filter(status="active", updated_at__gt=now + clock_steps.TOLERANCE)
    ready = ahead.filter(set_aside_at=None).exclude(postponed_until__gt=now)
    return list(ready.exclude(pk__in=left_to_newer_release()).values_list("id", flat=True)[:most])


def correct(match_id: MatchId) -> None:
    with log.locked(match_id) as table:
        now = timezone.now()
        if table.deadline:
            began_ahead = table.position.since > now + clock_steps.TOLERANCE
            advance(table, _start_again(table, now) if began_ahead else _take_back_skip(table))
            advance(table, time_owed.for_vacation(table, now))  # one may have begun too soon
        index.save_changes(table.match, {"updated_at": now})


def _start_again(table: Table, now: datetime) -> list[Event]:
    """Restarts a turn that began in the future. It gets its whole length, and keeps gifts."""
    if not clock.is_plain(table.state.settings):
        turn = table.turn_clock
        moved = replace(turn, start=now, stops={}).deadline - turn.deadline
        return [DeadlineMoved(CLOCK_SET_BACK, math.ceil(moved.total_seconds()))]
    events: list[Event] = []
    if down := table.state.time_given("outage"):
        events.append(DeadlineMoved("outage", -down))
    if away := table.state.time_given("vacation"):  # `advance` gives what is left of it again
        events.append(DeadlineMoved("vacation", -away, table.state.to_move, int(now.timestamp())))
    ahead = math.floor((table.position.since - now).total_seconds())
    return [*events, DeadlineMoved(CLOCK_SET_BACK, -ahead)]


def _take_back_skip(table: Table) -> list[Event]:
    """Takes back time given for a step forward that the clock has since undone."""
    if not clock.is_plain(table.state.settings):
        return stops.for_undone_outages(table)
    owed = math.ceil(outages.time_down_since(table.position.since).total_seconds())
    excess = table.state.time_given("outage") - owed
    return [DeadlineMoved("outage", -excess)] if excess > 0 else []
