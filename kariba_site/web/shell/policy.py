"""Middleware that gives each page its security policies, and forbids caching it."""

from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import add_never_cache_headers

from kariba_site.api.middleware import Handler
from kariba_site.oauth import detour

STRICT = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
POLICY = f"{STRICT}; form-action 'self'"
EXCEPTIONS = {
    # Browsers hold a form's redirects to `form-action`, and these can end at an app's address.
    **dict.fromkeys(["/oauth/authorize", "/login", "/signup"], STRICT),
    "/api/v1/docs": f"{POLICY}; style-src 'self' 'unsafe-inline'",  # Swagger UI's own styles
}
# One who signs in for an app may stop to read these. They hold nothing of the reader's matches.
READING = ("/terms", "/privacy", "/rules")


def guard_pages(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.get("Content-Type", "").startswith("text/html"):
            response["Content-Security-Policy"] = EXCEPTIONS.get(request.path_info, POLICY)
            if not request.path_info.startswith(("/api/", "/static/")):
                add_never_cache_headers(response)
            if _may_be_in_a_popup(request, response):
                response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        return response

    return handle


def _may_be_in_a_popup(request: HttpRequest, response: HttpResponseBase) -> bool:
    """Says whether an app may have opened this page, and be waiting to hear from its window.

    A single page or redirect with the usual `same-origin` would part the two windows for good.
    """
    urls = (request.get_full_path(), response.get("Location", ""))
    return request.path_info in READING or any(detour.app_request(url) is not None for url in urls)
