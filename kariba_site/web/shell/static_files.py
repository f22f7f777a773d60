"""Static files under names that hold a hash of their content, compressed and kept for a year.

They are made in memory from the installed packages, so a host collects nothing and nothing is
written. WhiteNoise answers for the plain names.
"""

import gzip
import hashlib
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from whitenoise.media_types import MediaTypes

from kariba_site.api.middleware import Handler
from kariba_site.web.shell.compression import accepts_gzip

OURS = "web/"
HASHED = re.compile(r"(?P<stem>.+)\.[0-9a-f]{12}(?P<suffix>\.\w+)")
IMPORT = re.compile(
    rb'^(import (?P<names>{[\w, ]+} from )?"\./(?P<script>[\w-]+\.js)'
    rb'|@import "(?P<style>[\w-]+\.css))";$',
    re.MULTILINE,
)
EXPORT = re.compile(rb"^export ", re.MULTILINE)
FOR_A_YEAR = "public, max-age=31536000, immutable"


class StaticFile(NamedTuple):
    hashed_name: str
    content_type: str
    content: bytes
    compressed: bytes | None  # None if it would gain little


class Storage(StaticFilesStorage):
    """Makes `{% static %}` give hashed names."""

    def url(self, name: str | None) -> str:
        if name is None or name not in _paths():
            return super().url(name)
        return f"{settings.STATIC_URL}{_load(name).hashed_name}"


def serve_hashed(get_response: Handler) -> Handler:
    """Answers for hashed names. Our own files are made ready now, and libraries' at first use."""
    for name in _paths():
        if name.startswith(OURS):
            _load(name)
    prefix = str(settings.STATIC_URL)

    def handle(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(prefix) and request.method in ("GET", "HEAD"):
            asked = request.path_info.removeprefix(prefix)
            parts = HASHED.fullmatch(asked)
            if parts and (name := parts["stem"] + parts["suffix"]) in _paths():
                return _answer(request, _load(name), asked)
        return get_response(request)

    return handle


def _answer(request: HttpRequest, file: StaticFile, asked: str) -> HttpResponse:
    """Sends the file. A page of another release names another hash, and must not keep this one."""
    headers = {
        "Cache-Control": FOR_A_YEAR if asked == file.hashed_name else "no-store",
        "Vary": "Accept-Encoding",
    }
    if file.compressed and accepts_gzip(request):
        headers["Content-Encoding"] = "gzip"
        return HttpResponse(file.compressed, file.content_type, headers=headers)
    return HttpResponse(file.content, file.content_type, headers=headers)


@cache
def _paths() -> dict[str, Path]:
    """Gives each file's place by its plain name. Of two with one name, the first app's wins."""
    found = [each for finder in finders.get_finders() for each in finder.list(None)]
    return {name: Path(storage.path(name)) for name, storage in reversed(found)}


@cache
def _load(name: str) -> StaticFile:
    content = _paths()[name].read_bytes()
    if name.startswith(OURS):
        content = _with_imports(content, set())
    stem, suffix = posixpath.splitext(name)
    content_type = MediaTypes().get_type(name)
    if content_type.startswith("text/"):
        content_type += "; charset=utf-8"
    compressed = gzip.compress(content, mtime=0)
    return StaticFile(
        f"{stem}.{hashlib.sha256(content).hexdigest()[:12]}{suffix}",
        content_type,
        content,
        compressed if len(compressed) < 0.95 * len(content) else None,
    )


def _with_imports(content: bytes, held: set[bytes]) -> bytes:
    """Puts each file that a script or style sheet imports in place of that line, once.

    So a page asks for few files, and a change to any of them changes the hash. A script of which
    no names are asked gets a scope of its own.
    """

    def imported(found: re.Match[bytes]) -> bytes:
        if (name := found["script"] or found["style"]) in held:
            return b""
        held.add(name)
        source = _paths()[OURS + name.decode()].read_bytes()
        if found["script"] and not found["names"]:
            return b"{\n%s}" % EXPORT.sub(b"", _with_imports(source, set()))
        return _with_imports(source, held)

    return IMPORT.sub(imported, content)
