"""The probes: /healthz says that the process answers, /readyz that the site can be played."""

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from games.clocks import heartbeat
from kariba_site.db import diagnosis


def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@never_cache
def readyz(request: HttpRequest) -> JsonResponse:
    try:
        if diagnosis.is_read_only():
            return _not_ready("database", diagnosis.READ_ONLY)
        late = heartbeat.sweep_is_late()
    except Error:
        return _not_ready("database", "The database is not answering.")
    lately = heartbeat.MISSED_SWEEPS * settings.SWEEP_SECONDS
    if late and not _takes_writes():
        return _not_ready("database", "The database takes no writes. Check its disk and the log.")
    if late:
        advice = "Check the worker, beat and the broker."
        return _not_ready("sweep", f"No sweep has run in the last {lately} seconds. {advice}")
    return JsonResponse({"status": "ok"})


def _takes_writes() -> bool:
    """Tries the write that this process makes anyway. If it fails, no worker is to blame."""
    try:
        heartbeat.beat("web")
    except Error:
        return False
    return True


def _not_ready(cause: str, detail: str) -> JsonResponse:
    return JsonResponse({"status": "unavailable", "cause": cause, "detail": detail}, status=503)
