"""An ASGI application that runs a WSGI one. Slow clients wait on the loop and hold no thread."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from django.http import HttpResponse
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.lib.api import languages
from accounts.lib.errors import CODES, MEDIA_TYPE, Refusal
from kariba_site.server import lanes
from kariba_site.server.asgi_types import Receive, Scope, Send
from kariba_site.server.callers import Caller
from kariba_site.server.wsgi import Answer, RawResponse, environ_of

Page = Callable[[int, str], HttpResponse]  # from a status and its words; it runs on the loop

BODY_SECONDS = 30.0
STALL_SECONDS = 60.0  # for a client to take a part of a streamed answer
LINGER_SECONDS = 2.0
CLOSE = (b"connection", b"close")
# What our protocol adds to a scope: a function that says whether the client has left, and whether
# the whole request has arrived, as is usual, so that it needs no timer.
IS_GONE, IS_WHOLE = "kariba.is_gone", "kariba.is_whole"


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


def _not_started(why: lanes.NotStarted, environ: WSGIEnvironment, page: Page | None) -> RawResponse:
    """Says that a request was dropped: on a page, if a person opened its address."""
    with translation.override(language := _language_of(environ)):
        if isinstance(why, lanes.Greedy):
            code = "rate_limited"
            detail = _(
                "Too many of your requests are waiting, so this one did nothing. "
                "Try again in a moment."
            )
        else:
            code = "unavailable"
            detail = _("The server is too busy, and did nothing. Try again in a moment.")
        problem = refusal(code, detail, language, retry_after=2)
        is_api = environ["PATH_INFO"].startswith("/api/")
        if not page or is_api or "text/html" not in environ.get("HTTP_ACCEPT", ""):
            return problem
        shown = page(problem.status, detail)
    headers = [(name.encode(), value.encode()) for name, value in shown.items()]
    return RawResponse(problem.status, [CLOSE, *headers], shown.content)


def _language_of(environ: WSGIEnvironment) -> str:
    return languages.chosen_by(environ.get("HTTP_ACCEPT_LANGUAGE", ""))


class Bridge:
    def __init__(
        self, wsgi: WSGIApplication, *, threads: int, max_body: int, busy_page: Page | None = None
    ) -> None:
        self.wsgi = wsgi
        self.max_body = max_body
        self.busy_page = busy_page
        self.lanes = lanes.Lanes(threads)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            reading = _read_body(receive, self.max_body + 1)
            body, unread = await (reading if IS_WHOLE in scope else _in_time(reading))
        except TimeoutError:
            return await _send(send, _too_slow(environ_of(scope, b"")))
        except ConnectionAbortedError:
            return None
        caller = Caller(environ_of(scope, body), scope.get(IS_GONE, bool))
        try:
            answer = await self.lanes.run(caller, partial(self._answer, caller))
        except lanes.Gone:
            return await wait_for_disconnect(receive)
        except lanes.NotStarted as why:
            response = _not_started(why, caller.environ, self.busy_page)
        else:
            if answer.has_more:
                return await self._stream(caller, answer, send)
            response = answer.first
        if unread:
            return await _send_and_close(send, receive, response)
        return await _send(send, response)

    def _answer(self, caller: Caller) -> Answer:
        answer = Answer(self.wsgi, caller.environ)
        caller.learn()
        return answer

    async def _stream(self, caller: Caller, answer: Answer, send: Send) -> None:
        """Sends a long answer. Each part takes a turn of its own, when the client has room for it.

        After an error the connection closes, so that nobody takes a part for the whole.
        """
        is_head = caller.environ["REQUEST_METHOD"] == "HEAD"
        try:
            await _send(send, answer.first, more=not is_head)
            while answer.has_more and not (is_head or caller.is_gone()):
                body = await self.lanes.go_on(caller, answer.read)
                part = {"type": "http.response.body", "body": body, "more_body": answer.has_more}
                async with asyncio.timeout(STALL_SECONDS):
                    await send(part)
        except TimeoutError:
            return
        finally:
            if answer.has_more:
                await self.lanes.go_on(caller, answer.close)


async def wait_for_disconnect(receive: Receive) -> None:
    """Returns once the server knows that the client has left, and so expects no answer."""
    while (await receive())["type"] != "http.disconnect":
        pass


async def _in_time(reading: Awaitable[tuple[bytes, bool]]) -> tuple[bytes, bool]:
    async with asyncio.timeout(BODY_SECONDS):
        return await reading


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
