"""Knowing when the service was up, so that nobody loses on time while it was not."""

import logging
from datetime import datetime, timedelta
from typing import Literal, get_args

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from games.models import Heartbeat, Outage
from games.store import clock_steps

logger = logging.getLogger(__name__)

Part = Literal["web", "sweep"]
MISSED_SWEEPS = 4  # after so many, the site reports that its clocks have stopped


@transaction.atomic
def beat(part: Part) -> None:
    """Notes that `part` is running. A long gap since its last beat is an outage."""
    now = clock_steps.locked_now()
    # A row that was made meanwhile is not among those locked, and waiting for it could deadlock.
    heart = Heartbeat.objects.select_for_update(skip_locked=True).filter(part=part).first()
    if heart is None:  # this is the first beat, or that was a moment ago
        Heartbeat.objects.get_or_create(part=part, defaults={"at": now})
        return
    if now - heart.at > timedelta(seconds=settings.OUTAGE_SECONDS):
        Outage.objects.create(started_at=heart.at, ended_at=now)
        logger.warning("No %s for %s: that time goes back to the players.", part, now - heart.at)
    heart.at = max(heart.at, now)  # another machine's clock may be a little ahead
    heart.save(update_fields=["at"])


def last_beat(part: Part) -> datetime | None:
    return Heartbeat.objects.filter(part=part).values_list("at", flat=True).first()


def sweep_is_late() -> bool:
    swept_at = last_beat("sweep")
    lately = timedelta(seconds=MISSED_SWEEPS * settings.SWEEP_SECONDS)
    return swept_at is None or abs(timezone.now() - swept_at) > lately


def accounted_until() -> datetime | None:
    """The moment up to which every outage is on record. A later deadline cannot be judged."""
    beats = list(Heartbeat.objects.values_list("at", flat=True))
    return min(*beats, timezone.now()) if len(beats) == len(get_args(Part)) else None
