"""Each request gets an id, and is counted and logged by its route, never by its address."""

from __future__ import annotations  # or each request would work out those of the inner function

import logging
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponseBase

from kariba_site.ops.monitoring import logs, request_stats
from kariba_site.server.asgi_types import Receive, Scope, Send

logger = logging.getLogger(__name__)

ID_HEADER = b"x-request-id"
ROUTE_HEADER = b"kariba-route"  # from `Handler` to `Monitored`, which never lets it out
HARMLESS_ID = re.compile(rb"[A-Za-z0-9-]{8,36}")  # too short for any of our tokens
STREAM = (b"Content-Type", b"text/event-stream")


class Handler(WSGIHandler):
    """Django's WSGI handler, which also notes the request's id and names its route in a header."""

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        logs.request_id.set(request.META.get("HTTP_X_REQUEST_ID"))
        if settings.SECURE_SSL_REDIRECT:  # or a proxy that names no scheme would cause a loop
            request.META["wsgi.url_scheme"] = "https"
        response = super().get_response(request)
        if match := request.resolver_match:
            response[ROUTE_HEADER.decode()] = f"/{match.route}"
        return response


class Monitored:
    """Counts and logs every request, even one that never reaches Django. It runs on the loop."""

    def __init__(self, inner: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self.inner = inner
        self.stats = request_stats.shared() if settings.METRICS_TOKEN else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, request_id, streams = time.perf_counter(), _identify(scope), 0

        def send_marked(part: Mapping[str, Any]) -> Awaitable[None]:
            nonlocal streams
            if part["type"] != "http.response.start":
                return send(part)
            route = dict(part["headers"]).get(ROUTE_HEADER, b"").decode() or request_stats.OTHER
            self._note(route, scope["method"], part["status"], time.perf_counter() - started)
            if self.stats and STREAM in part["headers"]:
                streams = 1
                self.stats.count_streams(1)
            public = [header for header in part["headers"] if header[0] != ROUTE_HEADER]
            return send({**part, "headers": [*public, (ID_HEADER, request_id)]})

        try:
            await self.inner(scope, receive, send_marked)
        finally:
            if self.stats and streams:
                self.stats.count_streams(-1)

    def _note(self, route: str, method: str, status: int, seconds: float) -> None:
        if self.stats:
            self.stats.count_answer(route, method, status, seconds)
        if logger.isEnabledFor(logging.INFO):
            ms = round(seconds * 1000, 1)
            facts = {"method": method, "route": route, "status": status, "ms": ms}
            logger.info("%s %s %s in %s ms", *facts.values(), extra={"facts": facts})


def _identify(scope: Scope) -> bytes:
    """Gives the request an id: the client's or proxy's if it is harmless, or else a new one."""
    headers = scope["headers"]
    request_id: bytes = dict(headers).get(ID_HEADER, b"")
    if not HARMLESS_ID.fullmatch(request_id):
        # It is no secret, and a call to the system would make the loop wait for Python again.
        request_id = b"%032x" % random.getrandbits(128)
    headers[:] = [*(each for each in headers if each[0] != ID_HEADER), (ID_HEADER, request_id)]
    logs.request_id.set(request_id.decode())  # for this task alone
    return request_id
