"""Steps of the wall clock: seeing them, and undoing what a step back leaves in the future.

A step forward needs nothing of its own, because it is given back like any outage.
"""

import logging
import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Min, QuerySet
from django.utils import timezone

from games.models import ClockStep, Heartbeat, Outage

logger = logging.getLogger(__name__)

TOLERANCE = timedelta(seconds=2)  # by which the clocks of two machines may differ
SMALLEST_STEP = timedelta(seconds=1)

Reading = tuple[datetime, float]  # the wall clock and the monotonic one, at one moment


class Watch:
    """Compares the wall clock with the monotonic one, which nobody can set.

    It sees the steps that heartbeats miss: those too small to be an outage, and those that are
    undone between two beats. Only a server's processes start it.
    """

    def __init__(self) -> None:
        self.last: Reading | None = None

    def start(self) -> None:
        self.last = timezone.now(), time.monotonic()

    def went_back(self, now: datetime) -> bool:
        return self.last is not None and _step(self.last, (now, time.monotonic())) <= -SMALLEST_STEP

    def skipped(self, now: datetime) -> list[tuple[datetime, datetime]]:
        """The outage that the next look will record, if the clock has been set forward."""
        last = self.last
        went_forward = last and _step(last, (now, time.monotonic())) >= SMALLEST_STEP
        return [(last[0], now)] if last and went_forward else []

    def look(self, now: datetime) -> datetime | None:
        """Gives the time of the last look, if the clock was set forward since. `now` must be fresh.

        This look counts once its transaction commits, so that no step is lost in a rollback.
        """
        last, reading = self.last, (now, time.monotonic())
        if last is None:
            return None
        transaction.on_commit(lambda: setattr(self, "last", reading))
        return last[0] if _step(last, reading) >= SMALLEST_STEP else None


def _step(earlier: Reading, later: Reading) -> timedelta:
    return later[0] - earlier[0] - timedelta(seconds=later[1] - earlier[1])


watch = Watch()


def checked_now() -> datetime:
    """The time for a new deadline. Call it in a transaction.

    If the clock has just gone back, that is recorded first. Otherwise it could return before any
    heartbeat saw it, and the deadline would have passed with no outage to give back.
    """
    now = timezone.now()
    return locked_now() if watch.went_back(now) else now


def locked_now() -> datetime:
    """Locks the heartbeats, reads the time, and records any step that the clock has made."""
    beats = list(
        Heartbeat.objects.select_for_update().order_by("part").values_list("at", flat=True)
    )
    now = timezone.now()
    if before := watch.look(now):
        Outage.objects.create(started_at=before, ended_at=now)
        logger.warning("The clock was set forward. The players get %s back.", now - before)
    if beats and max(beats) > now + TOLERANCE:
        # The clock showed none of the times that it had skipped on its way forward.
        skips = Outage.objects.filter(started_at__lte=now, ended_at__gt=now)
        _record(max(beats), now, skips.aggregate(end=Min("ended_at"))["end"] or now)
    return now


@transaction.atomic
def note_future_stamp(stamp: datetime) -> None:
    """Records the step that left `stamp` behind, if it was too brief for a heartbeat to see."""
    now = locked_now()
    if stamp > now + TOLERANCE and not _steps_covering(stamp).exists():
        _record(stamp, now, stamp)


def safe_cursor(cursor: datetime) -> datetime:
    """Where to look for the changes since `cursor`, a time that this site once gave a client.

    After a step back, later changes bear earlier times, so the search starts at the step.
    """
    while True:
        back_to = _steps_covering(cursor).aggregate(at=Min("back_to"))["at"]
        if back_to is None or back_to - _margin() >= cursor:
            return cursor
        cursor = back_to - _margin()


def _steps_covering(stamp: datetime) -> QuerySet[ClockStep]:
    later = ClockStep.objects.annotate(end=F("back_from") + _margin())
    return later.filter(end__gte=stamp, shown_from__lte=stamp)


def _margin() -> timedelta:
    """The longest that a step can go unseen while the site is up."""
    return timedelta(seconds=settings.OUTAGE_SECONDS)


def _record(back_from: datetime, now: datetime, shown_from: datetime) -> None:
    ClockStep.objects.create(back_from=back_from, back_to=now, shown_from=shown_from - _margin())
    Heartbeat.objects.filter(at__gt=now).update(at=now)
    Outage.objects.filter(started_at__gte=now).delete()
    Outage.objects.filter(ended_at__gt=now).update(ended_at=now)
    logger.warning("The clock went back by %s. Deadlines and notices follow it.", back_from - now)
