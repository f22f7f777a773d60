"""Doing whatever has fallen due. It may run twice at once, late, or not at all for a while."""

import time
from operator import attrgetter

from django.conf import settings
from django.db.models import OuterRef
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.lib import background, fairness
from accounts.lib.compiled import Argument, Query
from accounts.models import User
from games import selectors
from games.clocks import corrections, heartbeat, timeouts, vacation
from games.engine.rules import CREATOR
from games.models import Match, Seat
from games.services import repairs
from games.store.broken_matches import postponed_if_bad

TASK = vacation.SWEEP
BATCH = 200

_NOW = Argument(0, Match, "due_at")
_VISITS = Query(User.objects.filter(vacation_visit_at__lte=_NOW)[:BATCH])
_ONE_DUE = Query(Match.objects.filter(due_at__lte=_NOW).order_by("due_at").values_list("seq")[:1])
_turns = fairness.Turns()


def sweep() -> bool:
    """Acts on due matches and vacations. Returns whether work may be left."""
    stop_at = time.monotonic() + settings.SWEEP_SECONDS / 2  # a late beat would be an outage
    heartbeat.beat("sweep")
    repairs.recheck()
    ahead = corrections.match_ids(BATCH)
    for match_id in ahead:
        with postponed_if_bad(match_id):
            corrections.correct(match_id)
        if time.monotonic() > stop_at:
            return True
    visits_left = _visit_for_vacations()
    return _time_out() or visits_left or len(ahead) == BATCH


@background.on_one_thread
def _visit_for_vacations() -> bool:
    def find() -> list[User]:
        return _VISITS.rows(timezone.now())

    if find():
        background.nudge(TASK)  # another thread sees to the timeouts meanwhile
        fairness.interleave(find, vacation.visits)
    return False


@background.on_one_thread  # a second thread would only wait for the same matches' locks
def _time_out() -> bool:
    """Applies the due timeouts, in turns by the player whose time has run out."""
    stop_at = time.monotonic() + settings.SWEEP_SECONDS / 2
    as_of = heartbeat.accounted_until()
    if as_of is None or not list(_ONE_DUE.values(as_of)):
        return False
    late = Seat.objects.filter(match=OuterRef("pk"), number=Coalesce(OuterRef("to_move"), CREATOR))
    due = fairness.heads(selectors.by_person(selectors.due_match_ids(as_of), late), BATCH)
    for match_id, person in _turns.order(due, attrgetter("person")):
        _turns.note(person)
        with postponed_if_bad(match_id):
            timeouts.time_out(match_id, as_of, unless_set_back=True)
        if time.monotonic() > stop_at:
            return True
    return len(due) >= BATCH
