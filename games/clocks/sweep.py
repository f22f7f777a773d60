"""Doing whatever has fallen due. It may run twice at once, late, or not at all for a while."""

import time

from django.conf import settings
from django.utils import timezone

from accounts.models import User
from games import selectors
from games.clocks import corrections, heartbeat, timeouts, vacation
from games.services import repairs
from games.store.broken_matches import postponed_if_bad

BATCH = 200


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
    for user in User.objects.filter(vacation_visit_at__lte=timezone.now())[:BATCH]:
        vacation.visit_matches(user)
        if time.monotonic() > stop_at:
            return True
    as_of = heartbeat.accounted_until()
    if as_of is None:
        return False
    due = list(selectors.due_match_ids(as_of)[:BATCH])
    for match_id in due:
        with postponed_if_bad(match_id):
            timeouts.time_out(match_id, as_of, unless_set_back=True)
        if time.monotonic() > stop_at:
            return True
    return BATCH in (len(due), len(ahead))
