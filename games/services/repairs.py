"""Bringing back matches that were set aside as broken, once their logs replay again."""

import math

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from games.engine import clock
from games.engine.errors import BrokenLog
from games.engine.events import DeadlineMoved
from games.models import Match
from games.services import stops
from games.services.advance import advance
from games.store import index, log
from games.store.broken_matches import RECHECK, postponed_if_bad
from games.store.log import MatchId

BATCH = 20


def set_aside_matches() -> QuerySet[Match]:
    return Match.objects.filter(set_aside_at__isnull=False).order_by("set_aside_at")


def recheck() -> None:
    due = set_aside_matches().filter(postponed_until__lte=timezone.now())
    for match_id in due.order_by("postponed_until").values_list("id", flat=True)[:BATCH]:
        with postponed_if_bad(match_id):
            _bring_back(match_id)


@transaction.atomic
def _bring_back(match_id: MatchId) -> None:
    """Reopens the match if its log replays, and gives the player to move the time they lost."""
    match, now = log.locked_row(match_id), timezone.now()
    if match.set_aside_at is None:  # another sweep was quicker
        return
    since = match.set_aside_at
    try:
        log.replayed(match)
    except BrokenLog as error:
        index.save_changes(match, {"fault": str(error), "postponed_until": now + RECHECK})
        return
    index.touch(match, set_aside_at=None, fault="", postponed_until=None)
    with log.locked(match_id) as table:
        if table.deadline and clock.is_plain(table.state.settings):
            lost = max(0, math.ceil((now - since).total_seconds()))
            advance(table, [DeadlineMoved("repair", lost)])
        elif table.deadline:
            advance(table, stops.for_span(table, "repair", since, now))
