"""How much time passed while nobody could play: the site was down, or its clock skipped ahead."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.utils import timezone

from accounts.lib.compiled import Argument, Query
from games.models import Heartbeat, Outage
from games.store import clock_steps

_MOMENT = Argument(0, Outage, "ended_at")
_ENDED_AFTER = Query(Outage.objects.filter(ended_at__gt=_MOMENT).order_by("started_at"))


def time_down_since(moment: datetime) -> timedelta:
    return sum((end - start for start, end in spans_since(moment)), timedelta())


def start_of_uptime(length: timedelta, until: datetime) -> datetime:
    """The latest moment from which the site has been up for `length` in all, by `until`."""
    start = until - length
    for began, ended in reversed(list(spans_since(datetime.min.replace(tzinfo=UTC)))):
        if ended <= start:
            break
        start -= max(timedelta(), min(ended, until) - began)
    return start


def unrecorded(now: datetime) -> list[tuple[datetime, datetime]]:
    """The outages that are not on record yet, because no heartbeat has come to note them."""
    silent = Heartbeat.objects.filter(at__lt=now - timedelta(seconds=settings.OUTAGE_SECONDS))
    return clock_steps.watch.skipped(now) + [
        (at, now) for at in silent.values_list("at", flat=True)
    ]


def spans_since(moment: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Yields the outages. Those of the web server and the worker overlap, and count once."""
    counted_until, now = moment, timezone.now()
    for outage in _ENDED_AFTER.rows(moment):
        start, end = max(outage.started_at, counted_until), min(outage.ended_at, now)
        if start < end:
            yield start, end
            counted_until = end
