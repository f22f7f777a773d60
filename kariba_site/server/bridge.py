"""An ASGI application that runs a WSGI one. Slow clients wait on the loop and hold no thread."""

import asyncio
import contextlib
import json
import sys
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

from django.utils import translation
from django.utils.translation import gettext as _

from accounts.lib.api import languages
from accounts.lib.errors import CODES, MEDIA_TYPE, Refusal

Scope = Mapping[str, Any]
Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]

BODY_SECONDS = 30.0
QUEUE_SECONDS = 10.0  # for a free thread
LINGER_SECONDS = 2.0
CLOSE = (b"connection", b"close")


class RawResponse(NamedTuple):
    status: int
    headers: Headers
    body: bytes


def refusal(code: str, detail: str = "", language: str = "en", **extra: Any) -> RawResponse:
    """Makes a problem document for a request that never reaches Django."""
    document = Refusal(code, detail or CODES[code][1], **extra).document()
    body = json.dumps(document).encode()
    headers = [
        CLOSE,
        (b"content-type", MEDIA_TYPE.encode()),
        (b"content-length", b"%d" % len(body)),
        (b"content-language", language.encode()),
        (b"vary", b"Accept-Language"),
    ]
    if "retry_after" in extra:
        headers.append((b"retry-after", b"%d" % extra["retry_after"]))
    return RawResponse(document["status"], headers, body)


def _too_slow(environ: WSGIEnvironment) -> RawResponse:
    with translation.override(language := _language_of(environ)):
        return refusal("too_slow", _("The body took too long to arrive."), language)


def _too_busy(environ: WSGIEnvironment) -> RawResponse:
    with translation.override(language := _language_of(environ)):
        detail = _("The server is too busy, and did nothing.")
    return refusal("unavailable", detail, language, retry_after=2)


def _language_of(environ: WSGIEnvironment) -> str:
    return languages.chosen_by(environ.get("HTTP_ACCEPT_LANGUAGE", ""))


class Bridge:
    def __init__(self, wsgi: WSGIApplication, *, threads: int, max_body: int) -> None:
        self.wsgi = wsgi
        self.max_body = max_body
        # Its threads start at first use, so it is safe to make before a fork.
        self.pool = ThreadPoolExecutor(threads, thread_name_prefix="web")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                body, unread = await _read_body(receive, self.max_body + 1)
        except TimeoutError:
            return await _send(send, _too_slow(_environ(scope, b"")))
        except ConnectionAbortedError:
            return None
        response = await self._run(_environ(scope, body))
        if unread:
            return await _send_and_close(send, receive, response)
        return await _send(send, response)

    async def _run(self, environ: WSGIEnvironment) -> RawResponse:
        """Runs the request on the pool, or refuses it unrun if no thread comes free in time."""
        job = self.pool.submit(_call, self.wsgi, environ)
        timer = asyncio.get_running_loop().call_later(QUEUE_SECONDS, job.cancel)
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            return _too_busy(environ)
        finally:
            timer.cancel()


async def _read_body(receive: Receive, limit: int) -> tuple[bytes, bool]:
    """Gives at most `limit` bytes of the body, and whether the client is still sending."""
    body, more = bytearray(), True
    while more and len(body) < limit:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        body += message["body"]
        more = message["more_body"]
    return bytes(body[:limit]), more


def _environ(scope: Scope, body: bytes) -> WSGIEnvironment:
    host, port = scope["server"] or ("localhost", 80)
    return {
        **_header_variables(scope["headers"]),
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "CONTENT_LENGTH": str(len(body)),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": BytesIO(body),
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }


def _header_variables(headers: Headers) -> dict[str, str]:
    variables: dict[str, str] = {}
    for name, raw in headers:
        # In WSGI, X_Forwarded_For would pass for a proxy's X-Forwarded-For.
        if b"_" in name or name in (b"content-length", b"transfer-encoding"):
            continue
        key = name.decode("latin-1").upper().replace("-", "_")
        key = key if key == "CONTENT_TYPE" else f"HTTP_{key}"
        value = raw.decode("latin-1")
        if key in variables:
            value = variables[key] + ("; " if name == b"cookie" else ", ") + value
        variables[key] = value
    return variables


def _call(wsgi: WSGIApplication, environ: WSGIEnvironment) -> RawResponse:
    """Calls Django on a pool thread, and closes its response there, which tidies connections."""
    started: list[tuple[str, list[tuple[str, str]]]] = []
    parts: list[bytes] = []

    def start_response(
        status: str, headers: list[tuple[str, str]], _error: object = None, /
    ) -> Callable[[bytes], None]:
        started.append((status, headers))
        return parts.append

    response = wsgi(environ, start_response)
    try:
        parts.extend(response)
    finally:
        if hasattr(response, "close"):
            response.close()
    return _encode(*started[-1], b"".join(parts))


def _encode(status: str, headers: list[tuple[str, str]], body: bytes) -> RawResponse:
    encoded = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
    code = int(status[:3])
    # With no length the response would go in chunks, which HTTP/1.0 proxies cannot read.
    if code not in (204, 304) and all(name.lower() != "content-length" for name, _ in headers):
        encoded.append((b"content-length", b"%d" % len(body)))
    return RawResponse(code, encoded, body)


async def _send(send: Send, response: RawResponse, *, more: bool = False) -> None:
    await send(
        {"type": "http.response.start", "status": response.status, "headers": response.headers}
    )
    await send({"type": "http.response.body", "body": response.body, "more_body": more})


async def _send_and_close(send: Send, receive: Receive, response: RawResponse) -> None:
    """Responds, then discards the upload for a moment: a client that is cut off reads nothing."""
    await _send(send, response._replace(headers=[*response.headers, CLOSE]), more=True)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
