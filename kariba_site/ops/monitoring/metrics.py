"""GET /metrics, for Prometheus."""

from collections.abc import Iterator
from itertools import accumulate

from django.conf import settings
from django.db import Error
from django.db.models import Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from accounts.lib.errors import Refusal
from games.notifications.models import Notification
from kariba_site.api.problems import problem
from kariba_site.moderation import site_tools
from kariba_site.ops.monitoring import request_stats

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        return problem(Refusal("not_authenticated", "Send KARIBA_METRICS_TOKEN as a Bearer token."))
    return HttpResponse(generate_latest(Site()), MEDIA_TYPE)


class Site(Collector):
    def collect(self) -> Iterator[Metric]:
        yield _latency()
        yield _gauge(
            "open_streams", "Streams that are open here.", request_stats.shared().open_streams()
        )
        try:
            stored = list(_from_the_database())
        except Error:
            stored = []
        yield _gauge("database_up", "1 if the database answers.", bool(stored))
        yield from stored


def _latency() -> Metric:
    family = HistogramMetricFamily(
        "kariba_request_seconds",
        "From a request's head to its answer's, with the wait for a thread.",
        labels=["route", "method", "status"],
    )
    bounds = [floatToGoString(bound) for bound in request_stats.BOUNDS]  # type: ignore[no-untyped-call]
    for labels, counts, seconds in request_stats.shared().answers():
        family.add_metric(labels, list(zip(bounds, accumulate(counts), strict=True)), seconds)
    return family


def _from_the_database() -> Iterator[Metric]:
    health = site_tools.health()
    yield _gauge("overdue_turns", "Deadlines that passed four sweeps ago.", health["overdue"])
    yield _gauge("outbox_waiting", "Notices, deliveries and letters now due.", health["waiting"])
    yield _gauge("outbox_age_seconds", "How long the oldest of them has been due.", _outbox_age())
    yield _gauge("outbox_failed", "Deliveries and letters that were given up.", health["failed"])
    swept_at = health["swept_at"].timestamp() if health["swept_at"] else 0
    yield _gauge("last_sweep_timestamp_seconds", "When a sweep last ran; 0 if never.", swept_at)


def _outbox_age() -> float:
    now = timezone.now()
    due = (kind.objects.filter(due_at__lte=now) for kind in (Notification, *site_tools.OUTGOING))
    oldest = min(rows.aggregate(at=Min("due_at"))["at"] or now for rows in due)
    return float((now - oldest).total_seconds())


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"kariba_{name}", meaning, value)
