"""Doing whatever tournaments have due. It may run twice at once, late, or die at any point.

A match may not lock its tournament, so it commits `Match.has_news`. The sweep passes that on as
`Tournament.has_work`, which it clears only after finding nothing to do in an unchanged tournament.
"""

import logging
import time
from collections import Counter
from datetime import datetime, timedelta
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Subquery
from django.utils import timezone

from accounts.lib.background import on_one_thread
from accounts.lib.fairness import Turns
from games.engine.events import RULINGS, DeadlineMoved
from games.models import Event, Match, Outage
from games.store.broken_matches import RECHECK
from games.tournaments import creation, lengths, results, rounds, store
from games.tournaments.models import Pairing, Tournament

logger = logging.getLogger(__name__)

BATCH = 200
RUN_SECONDS = 5
SHARE_SECONDS = 0.25  # for one tournament, before the next has its turn
HALF_HANDOVER = timedelta(seconds=lengths.HANDOVER / 2)

_turns = Turns()


@on_one_thread
def sweep() -> bool:
    """Works for a few seconds, and says whether work may be left. An idle run is one query.

    The tournament that was served least lately goes first, and one that falls due meanwhile is seen
    after a share of time. So a small one waits for one share, however many large ones are busy.
    """
    stop_at, failed = time.monotonic() + RUN_SECONDS, set[UUID]()
    while due := [each for each in _due_ids() if each not in failed]:
        if time.monotonic() >= stop_at:
            return True
        look_again_at = time.monotonic() + SHARE_SECONDS
        for tournament_id in sorted(due, key=_turns.last):
            _turns.note(tournament_id)
            if not tend(tournament_id, time.monotonic() + SHARE_SECONDS):
                failed.add(tournament_id)
            if time.monotonic() >= look_again_at:
                break
    return False


def tend(tournament_id: UUID, stop_at: float) -> bool:
    """Takes one tournament's next step, and says if it worked. If not, it is tried again later."""
    try:
        _step(_take_news(tournament_id), stop_at)
    except (OperationalError, InterfaceError):
        raise  # the database is at fault, and not this tournament
    except Exception:
        logger.exception("Tournament %s failed, and is postponed for %s.", tournament_id, RECHECK)
        with transaction.atomic():
            failed = Tournament.objects.filter(pk=tournament_id)
            failed.update(has_work=False, due_at=timezone.now() + RECHECK)
        return False
    return True


def _due_ids() -> list[UUID]:
    last_outage = Outage.objects.order_by("-ended_at").values("ended_at")[:1]
    ids = Tournament.objects.values_list("id", flat=True)
    due = ids.filter(due_at__lte=timezone.now()).union(
        ids.filter(has_work=True),
        ids.filter(outages_until__lt=Subquery(last_outage)),
        Match.objects.filter(has_news=True).values_list("tournament", flat=True),
        all=True,
    )
    return list(dict.fromkeys(due))


def _take_news(tournament_id: UUID) -> Tournament:
    """Notes what has happened in the tournament's matches, and to the site, since the last look."""
    with store.locked(tournament_id) as tournament:
        flagged = tournament.matches.filter(has_news=True)
        match_ids = list(flagged.values_list("id", flat=True)[:BATCH])
        if match_ids:
            flagged.filter(pk__in=match_ids).update(has_news=False)
            store.change(tournament, has_work=True)
        if tournament.outages_until:
            later = Outage.objects.filter(ended_at__gt=tournament.outages_until)
            if outage := later.order_by("-ended_at").first():
                store.change(tournament, outages_until=outage.ended_at, has_work=True)
            if _note_time_given(match_ids) or outage:
                rounds.put_off_end(tournament)
    return tournament


def _note_time_given(match_ids: list[UUID]) -> bool:
    """Stores how much time moderators and repairs gave these matches. Says if there was any."""
    moved = Event.objects.filter(match__in=match_ids, type=DeadlineMoved.type)
    given = Counter[UUID]()
    for match_id, payload in moved.values_list("match", "payload"):
        if payload["reason"] in RULINGS:
            given[match_id] += max(0, payload["seconds"])
    for match_id, seconds in given.items():
        Pairing.objects.filter(match=match_id).update(seconds_given=seconds)
    return bool(given)


def _step(tournament: Tournament, stop_at: float) -> None:
    """Does one thing, or else notes that nothing is left. Any change brings the sweep back."""
    if tournament.status == "open":
        _start_or_cancel(tournament.id)
    if tournament.status == "open" or store.pending(tournament).exists():
        rounds.start_matches(tournament.id, stop_at)
        return
    is_through = rounds.end_seats(tournament, stop_at)
    if tournament.status == "running" and not tournament.matches.filter(status="active").exists():
        rounds.follow_round(tournament)
        rounds.start_matches(tournament.id, stop_at)
    elif is_through or time.monotonic() < stop_at:  # if it is not through, a match is set aside
        _rest(tournament, None if is_through else timezone.now() + RECHECK)


def _rest(tournament: Tournament, until: datetime | None) -> None:
    is_finished = tournament.status == "finished"  # and a match may have been annulled since
    final = results.final_columns(tournament) if is_finished else None
    with store.locked(tournament.id) as current:
        if current.updated_at == tournament.updated_at:
            if final:
                rounds.store_ranks(current, final)
            Tournament.objects.filter(pk=current.pk).update(has_work=False, due_at=until)


def _start_or_cancel(tournament_id: UUID) -> None:
    with store.locked(tournament_id) as tournament:
        if tournament.status != "open":
            return
        now, starts_at = timezone.now(), tournament.starts_at
        due_at = starts_at or tournament.created_at + creation.WAIT_FOR_START
        if now < due_at:
            Tournament.objects.filter(pk=tournament_id).update(has_work=False, due_at=due_at)
        elif starts_at is None:
            rounds.cancel(tournament, "abandoned")
        # `ends_by` allows for a sweep that is a little late.
        elif not rounds.begin(tournament, max(starts_at, now - HALF_HANDOVER)):
            rounds.cancel(tournament, "too_few_players")
            if tournament.by_site:  # so that a new site always has something to join
                creation.open_next_season(tournament)
