"""How much time passed while nobody could play: the site was down, or its clock skipped ahead."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from games.models import Outage


def time_down_since(moment: datetime) -> timedelta:
    return sum((end - start for start, end in _spans_since(moment)), timedelta())


def start_of_uptime(length: timedelta, until: datetime) -> datetime:
    """The latest moment from which the site has been up for `length` in all, by `until`."""
    start = until - length
    for began, ended in reversed(list(_spans_since(datetime.min.replace(tzinfo=UTC)))):
        if ended <= start:
            break
        start -= max(timedelta(), min(ended, until) - began)
    return start


def _spans_since(moment: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Outages of the web server and of the worker overlap, and each second counts once."""
    counted_until, now = moment, timezone.now()
    for outage in Outage.objects.filter(ended_at__gt=moment).order_by("started_at"):
        start, end = max(outage.started_at, counted_until), min(outage.ended_at, now)
        if start < end:
            yield start, end
            counted_until = end
