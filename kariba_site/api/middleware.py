"""Middleware that runs before the pages' own: CORS, slashes, language, the Host, and API calls."""

import re
from collections.abc import Callable
from typing import cast

from corsheaders.middleware import CorsMiddleware
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import resolve
from django.utils import translation
from django.utils.cache import patch_vary_headers

from accounts.lib.api import languages

Handler = Callable[[HttpRequest], HttpResponseBase]


def is_api(request: HttpRequest) -> bool:
    return f"{request.path}/".startswith("/api/")


def allow_other_origins(get_response: Handler) -> Handler:
    """Has django-cors-headers answer for a browser. Most calls name no origin, and need less."""
    cors = CorsMiddleware(get_response)
    is_open = re.compile(settings.CORS_URLS_REGEX).match

    def handle(request: HttpRequest) -> HttpResponseBase:
        if "HTTP_ORIGIN" in request.META or request.method == "OPTIONS":
            return cast(HttpResponseBase, cors(request))
        response = get_response(request)
        if is_open(request.path_info):
            patch_vary_headers(response, ["origin"])
        return response

    return handle


def ignore_trailing_slash(get_response: Handler) -> Handler:
    """Strips a trailing slash. A redirect would make many clients drop the body or token."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(("/api/v1/", "/healthz/", "/readyz/")):
            request.path = request.path.removesuffix("/")
            request.path_info = request.path_info.removesuffix("/")
        return get_response(request)

    return handle


def speak_callers_language(get_response: Handler) -> Handler:
    """Words the API's errors as `Accept-Language` asks, whatever the account's own language."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if not is_api(request):
            return get_response(request)
        language = languages.chosen_by(request.META.get("HTTP_ACCEPT_LANGUAGE", ""))
        if language == translation.get_language():
            response = get_response(request)
        else:
            with translation.override(language):
                response = get_response(request)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return handle


def check_host(get_response: Handler) -> Handler:
    """Refuses an unknown Host header, but not for probes, which come by any name."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if request.path_info not in ("/healthz", "/readyz", "/metrics"):
            request.get_host()
        return get_response(request)

    return handle


def answer_api(get_response: Handler) -> Handler:
    """Calls API views directly, skipping the pages' middleware, so no cookie signs a call in."""
    from accounts.auth.allauth_internals import request_context  # noqa: PLC0415 - it loads models

    def handle(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        route = request.resolver_match = resolve(request.path_info)
        with request_context(request):  # allauth's second factor reads it
            response = route.func(request, *route.args, **route.kwargs)
        return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return handle
