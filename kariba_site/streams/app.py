"""The ASGI application that keeps streams open. Other requests pass straight through."""

import asyncio
import contextlib
import signal
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from kariba_site.server.asgi_types import Receive, Scope, Send
from kariba_site.server.bridge import wait_for_disconnect
from kariba_site.server.wsgi import Headers
from kariba_site.streams.poller import POLL_SECONDS, Poller
from kariba_site.streams.stream import ADMISSION_HEADER, Admission, Stream

HEARTBEAT_SECONDS = 15.0
STALL_SECONDS = 30.0
SHUTDOWN_SECONDS = 2.0


class Streams:
    def __init__(self, inner: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self.inner = inner
        self.poller = Poller()
        self.open: set[Stream] = set()
        self.handles_signals = self.stopping = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["path"].endswith(("/stream", "/stream/")):
            return await self.inner(scope, receive, send)
        if not self.handles_signals:
            self._listen_for_stop()
        headers = await self._ask_django(scope, receive, send)
        if admission := dict(headers).get(ADMISSION_HEADER.encode()):
            private = (ADMISSION_HEADER.encode(), b"content-length")
            public = [header for header in headers if header[0].lower() not in private]
            await self._serve(Admission.from_header(admission), public, scope, receive, send)
        return None

    async def _ask_django(self, scope: Scope, receive: Receive, send: Send) -> Headers:
        """Gives the headers of a response that admits a stream. Any other goes to the client."""
        admitted: Headers = []

        async def hold_back(part: Mapping[str, Any]) -> None:
            if ADMISSION_HEADER.encode() in dict(part.get("headers", ())):
                admitted.extend(part["headers"])
            if not admitted:
                await send(part)

        await self.inner(scope, receive, hold_back)
        return admitted

    async def _serve(
        self, admission: Admission, headers: Headers, scope: Scope, receive: Receive, send: Send
    ) -> None:
        stream = Stream(admission)
        if self.stopping or scope["method"] == "HEAD":
            stream.end()
        self.open.add(stream)
        self.poller.add(stream)
        disconnect = asyncio.create_task(_end_on_disconnect(stream, receive))
        try:
            with contextlib.suppress(TimeoutError):
                await _relay(stream, headers, send)
        finally:
            disconnect.cancel()
            self.open.discard(stream)
            self.poller.remove(stream)
        if self.stopping and not self.open:
            await self._let_the_poller_finish()

    async def _let_the_poller_finish(self) -> None:
        """Waits for the poller to free the slots, which readers need once the server is back."""
        for _ in range(int(SHUTDOWN_SECONDS / POLL_SECONDS)):
            await asyncio.sleep(POLL_SECONDS)
            if self.poller.idle:
                return

    def _listen_for_stop(self) -> None:
        """Ends the streams at a stop signal. Uvicorn would only wait for them to end."""
        self.handles_signals = True
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(uvicorn_handler := signal.getsignal(number)):
                signal.signal(number, partial(self._stop, uvicorn_handler))

    def _stop(self, uvicorn_handler: Callable[..., object], *arguments: object) -> None:
        self.stopping = True
        for stream in list(self.open):
            stream.end()
        uvicorn_handler(*arguments)


async def _relay(stream: Stream, headers: Headers, send: Send) -> None:
    # The head waits for the feed, so a client that has it will miss nothing.
    text = await stream.read(HEARTBEAT_SECONDS)
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    while True:
        async with asyncio.timeout(STALL_SECONDS):
            await send({"type": "http.response.body", "body": text, "more_body": bool(text)})
        if not text:
            return
        # Heartbeats fall on whole seconds, so that the loop wakes once for many.
        text = await stream.read(HEARTBEAT_SECONDS - time.monotonic() % 1)


async def _end_on_disconnect(stream: Stream, receive: Receive) -> None:
    await wait_for_disconnect(receive)
    stream.end()
