"""The manifest, service worker and offline page that let a phone install the site as an app."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import conditional_page

from kariba_site import __version__
from kariba_site.web.pages import View, page

GROUND = "#fbf1dc"
OFFLINE_FILES = ("web/base.css", "web/live.js", "web/reload.js", "web/icon.svg", "web/animals.svg")
MANIFEST_SECONDS = 7 * 24 * 3600


def _kept_for(seconds: int) -> Callable[[View], View]:
    """Lets a browser keep an answer, which `page` forbids, and then ask whether it has changed."""

    def decorate(view: View) -> View:
        @conditional_page
        @wraps(view)
        def handle(request: HttpRequest) -> HttpResponseBase:
            response = view(request)
            if response.status_code == 200:
                response["Cache-Control"] = f"private, max-age={seconds}"
                del response["Expires"]
            return response

        return handle

    return decorate


@_kept_for(MANIFEST_SECONDS)
@page(operation="install_site", public=True)
def manifest(request: HttpRequest) -> HttpResponse:
    icons = [
        {
            "src": static(f"web/icon-{size}.png"),
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": purpose,
        }
        for size in (192, 512)
        for purpose in ("any", "maskable")
    ]
    app = {
        "id": "/",
        "name": "Kariba",
        "description": _("Play Kariba with family and friends, a turn at a time."),
        "lang": translation.get_language(),
        "start_url": "/",
        "display": "standalone",
        "background_color": GROUND,
        "theme_color": GROUND,
        "icons": icons,
    }
    return JsonResponse(app, content_type="application/manifest+json")


@_kept_for(0)
@page(operation="install_site", public=True)
def service_worker(request: HttpRequest) -> HttpResponse:
    """Serves the worker's script from the root, as it controls only addresses below its own."""
    facts = {"version": __version__, "language": translation.get_language(), "files": OFFLINE_FILES}
    return HttpResponse(render_to_string("web/shell/sw.js", facts), "text/javascript")


@page(operation="install_site", public=True)
def offline(request: HttpRequest) -> HttpResponse:
    """Serves the offline page. It depends on the language alone, so a device may keep it."""
    if (language := request.GET.get("language", "")) in dict(settings.LANGUAGES):
        translation.activate(language)
    return HttpResponse(render_to_string("web/shell/offline.html"))
