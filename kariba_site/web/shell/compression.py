"""Middleware that compresses pages, the API's answers and downloads, but no stream of events."""

import re
import zlib
from collections.abc import Iterable, Iterator

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.cache import patch_vary_headers

from kariba_site.api.middleware import Handler

LEAST_BYTES = 1024  # less fits in one packet as it is
GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")


def compress(get_response: Handler) -> Handler:
    """Compresses as Django does, which adds a random length to hide what a length would tell."""
    gzip = GZipMiddleware(get_response)

    def handle(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code == 304:
            _describe_as_held(request, response)
        elif isinstance(response, HttpResponse) and len(response.content) >= LEAST_BYTES:
            if accepts_gzip(request) and not _may_hold_a_guess(request):
                return gzip.process_response(request, response)
            patch_vary_headers(response, ["Accept-Encoding"])
        elif isinstance(response, StreamingHttpResponse) and _is_download(response):
            patch_vary_headers(response, ["Accept-Encoding"])
            if accepts_gzip(request):
                response.streaming_content = _piece_by_piece(iter(response))
                response["Content-Encoding"] = "gzip"
        return response

    return handle


def accepts_gzip(request: HttpRequest) -> bool:
    return bool(GZIP.search(request.META.get("HTTP_ACCEPT_ENCODING", "")))


def _is_download(response: StreamingHttpResponse) -> bool:
    return response.get("Content-Disposition", "").startswith("attachment")


def _piece_by_piece(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Django's would take several pieces before giving one, and hold a web thread for as long."""
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)  # with gzip's header
    for piece in pieces:
        yield packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH)
    yield packer.flush()


def _may_hold_a_guess(request: HttpRequest) -> bool:
    """Says whether another site made a browser send words of its choosing, with our cookies.

    A page repeats its address. Compressed, it is shorter if that holds a part of a secret on the
    page, such as a hand (the BREACH attack). The API takes no cookies.
    """
    return (
        request.META.get("HTTP_SEC_FETCH_SITE") in ("cross-site", "same-site")
        and (request.method != "GET" or bool(request.META.get("QUERY_STRING")))
        and not request.path_info.startswith("/api/")
    )


def _describe_as_held(request: HttpRequest, response: HttpResponseBase) -> None:
    """Gives a 304 the headers of the answer that the client holds, if that was compressed."""
    weak = f"W/{response.get('ETag')}"
    if accepts_gzip(request) and weak in request.META.get("HTTP_IF_NONE_MATCH", ""):
        response["ETag"] = weak
    patch_vary_headers(response, ["Accept-Encoding"])
