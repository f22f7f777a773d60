"""Terms and privacy: the operator's link, else their file in the data folder, else our own text."""

import logging
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from kariba_site.web.pages import page

logger = logging.getLogger(__name__)


@page(operation="read_guide", public=True)
def terms(request: HttpRequest) -> HttpResponse:
    return _policy(request, "terms", settings.TERMS_URL)


@page(operation="read_guide", public=True)
def privacy(request: HttpRequest) -> HttpResponse:
    return _policy(request, "privacy", settings.PRIVACY_URL)


def _policy(request: HttpRequest, name: str, link: str) -> HttpResponse:
    if link and link not in (settings.BASE_URL + request.path, request.build_absolute_uri()):
        return HttpResponseRedirect(link)
    facts = {"own_text": _own_text(name), "contact": settings.CONTACT_URL}
    return render(request, f"web/guide/{name}.html", facts)


def _own_text(name: str) -> str:
    """Reads the operator's text, if any. A broken file is an error: ours must not pass for it."""
    for path in (settings.DATA_DIR / f"{name}{end}" for end in (f".{get_language()}.txt", ".txt")):
        try:
            with suppress(FileNotFoundError):
                if text := path.read_text(encoding="utf-8-sig").strip():
                    return str(text)
        except (OSError, UnicodeDecodeError) as error:
            logger.error("%s cannot be read as UTF-8 text: %s", path, error)
            raise Refusal("unavailable", _("This page cannot be read.")) from error
    return ""
