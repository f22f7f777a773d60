from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]


def ignore_trailing_slash(get_response: Handler) -> Handler:
    """A redirect would make many clients drop a POST's body or its token."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(("/api/v1/", "/healthz/", "/readyz/")):
            request.path = request.path.removesuffix("/")
            request.path_info = request.path_info.removesuffix("/")
        return get_response(request)

    return handle


def check_host(get_response: Handler) -> Handler:
    """Django checks the host only where it is read. Probes come by any name, and read none."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if request.path_info not in ("/healthz", "/readyz", "/metrics"):
            request.get_host()
        return get_response(request)

    return handle
