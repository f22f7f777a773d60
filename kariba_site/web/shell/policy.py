"""Middleware that gives each page its Content-Security-Policy, and forbids caching it."""

from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import add_never_cache_headers

from kariba_site.api.middleware import Handler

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


def guard_pages(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.get("Content-Type", "").startswith("text/html"):
            response["Content-Security-Policy"] = EXCEPTIONS.get(request.path_info, POLICY)
            if not request.path_info.startswith(("/api/", "/static/")):
                add_never_cache_headers(response)
        return response

    return handle
