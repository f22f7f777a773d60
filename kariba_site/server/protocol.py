"""Uvicorn's HTTP protocol, with the limits on a request's head that it lacks."""

import asyncio
from http import HTTPStatus

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from accounts.lib.errors import invalid
from kariba_site.server.bridge import IS_GONE, IS_WHOLE, refusal
from kariba_site.server.wsgi import RawResponse

HEAD_SECONDS = 15.0
MAX_HEAD_BYTES = 32 * 1024

_fault = invalid("request", "malformed", "The request is not valid HTTP.")
NOT_HTTP = refusal(_fault.code, _fault.detail, **_fault.extra)
HEAD_TOO_LARGE = refusal("head_too_large")


class BoundedProtocol(HttpToolsProtocol):
    awaiting_head = True
    head_timer: asyncio.TimerHandle | None = None
    # Received since the last head or piece of body ended, so this bounds trailers too.
    pending_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_head_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_head_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data and not self.transport.is_closing():
            room = MAX_HEAD_BYTES - self.pending_bytes
            piece, data = data[:room], data[room:]
            self.pending_bytes += len(piece)
            self._parse(piece)
            if self.pending_bytes >= MAX_HEAD_BYTES:
                self._refuse(HEAD_TOO_LARGE)
        if self.awaiting_head and self.pending_bytes:
            self._start_head_timer()

    def on_headers_complete(self) -> None:
        if self._offers_upgrade():
            return
        self._stop_head_timer()
        self.awaiting_head, self.pending_bytes = False, 0
        self.scope[IS_GONE] = self.transport.is_closing  # type: ignore[literal-required]
        super().on_headers_complete()
        self.headers = []  # trailers land here, and not among the request's headers

    def on_body(self, body: bytes) -> None:
        self.pending_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.awaiting_head:
            self.awaiting_head, self.pending_bytes = True, 0
            self.scope[IS_WHOLE] = True  # type: ignore[literal-required]
            super().on_message_complete()

    def _parse(self, data: bytes) -> None:
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserError:
            self._refuse(NOT_HTTP)
        except httptools.HttpParserUpgrade as upgrade:
            if self._offers_upgrade():
                self._decline_upgrade(data[upgrade.args[0] :])
            else:
                self._refuse(NOT_HTTP)

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers)

    def _decline_upgrade(self, rest: bytes) -> None:
        """Parses the request again without its offer of HTTP/2, which would lose its body."""
        lines = [b"%s %s HTTP/1.1" % (self.parser.get_method(), self.url)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        self._parse(b"\r\n".join([*lines, b"", rest]))

    def _start_head_timer(self) -> None:
        if self.head_timer is None:
            self.head_timer = self.loop.call_later(HEAD_SECONDS, self.transport.close)

    def _stop_head_timer(self) -> None:
        if self.head_timer is not None:
            self.head_timer.cancel()
            self.head_timer = None

    def _refuse(self, response: RawResponse) -> None:
        if not self.transport.is_closing():
            lines = [f"HTTP/1.1 {response.status} {HTTPStatus(response.status).phrase}".encode()]
            lines += [b"%s: %s" % header for header in response.headers]
            self.transport.write(b"\r\n".join([*lines, b"", response.body]))
            self.transport.close()
