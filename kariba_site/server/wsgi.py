"""A request as WSGI spells it, and a WSGI application's answer, read a part at a time."""

from __future__ import annotations  # or each request would work out those of the inner function

import sys
import time
from collections.abc import Callable, Mapping
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

Headers = list[tuple[bytes, bytes]]

# A streamed answer gives its thread back when a part has reached either.
PART_BYTES, PART_SECONDS = 256 * 1024, 0.02


class RawResponse(NamedTuple):
    status: int
    headers: Headers
    body: bytes


def environ_of(scope: Mapping[str, Any], body: bytes) -> WSGIEnvironment:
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
        if key := _variable_for(name):
            value = raw.decode("latin-1")
            if key in variables:
                value = variables[key] + ("; " if name == b"cookie" else ", ") + value
            variables[key] = value
    return variables


@lru_cache(maxsize=64)
def _variable_for(name: bytes) -> str | None:
    # In WSGI, X_Forwarded_For would pass for a proxy's X-Forwarded-For.
    if b"_" in name or name in (b"content-length", b"transfer-encoding"):
        return None
    key = name.decode("latin-1").upper().replace("-", "_")
    return key if key == "CONTENT_TYPE" else f"HTTP_{key}"


class Answer:
    """Calls the application. Use it only on web threads: closing it tidies their connections.

    `first` is all of it, unless it streams and `has_more`. Each part may be read on another thread,
    so what streams must keep no transaction or cursor open from one piece to the next.
    """

    def __init__(self, wsgi: WSGIApplication, environ: WSGIEnvironment) -> None:
        started: list[tuple[str, list[tuple[str, str]]]] = []
        written: list[bytes] = []

        def start_response(
            status: str, headers: list[tuple[str, str]], _error: object = None, /
        ) -> Callable[[bytes], None]:
            started.append((status, headers))
            return written.append

        self.response = wsgi(environ, start_response)
        self.pieces, self.has_more = iter(self.response), True
        written.append(self.read())
        self.first = _encode(*started[-1], b"".join(written), is_whole=not self.has_more)

    def read(self) -> bytes:
        """Gives the next part. After the last, or an error, the answer is closed."""
        streams = getattr(self.response, "streaming", False)
        part, until = bytearray(), time.monotonic() + PART_SECONDS
        try:
            for piece in self.pieces:
                part += piece
                if streams and (len(part) >= PART_BYTES or time.monotonic() >= until):
                    return bytes(part)
        except BaseException:
            self.close()
            raise
        self.close()
        return bytes(part)

    def close(self) -> None:
        self.has_more = False
        if hasattr(self.response, "close"):
            self.response.close()


def _encode(
    status: str, headers: list[tuple[str, str]], body: bytes, *, is_whole: bool
) -> RawResponse:
    encoded = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
    code = int(status[:3])
    # With no length the response would go in chunks, which HTTP/1.0 proxies cannot read.
    needs_length = is_whole and code not in (204, 304)
    if needs_length and "content-length" not in [name.lower() for name, _ in headers]:
        encoded.append((b"content-length", b"%d" % len(body)))
    return RawResponse(code, encoded, body)
