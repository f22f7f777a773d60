"""The pages' middleware: sessions, the reader's language and zone, limits, and the query."""

from typing import Any

from django.conf import settings
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse
from django.middleware.locale import LocaleMiddleware
from django.shortcuts import render
from django.utils import timezone, translation
from django.utils.deprecation import MiddlewareMixin

from accounts import operations
from accounts.auth import tickets
from accounts.lib.api.query_strings import Repeated, StrictQuery
from accounts.lib.errors import Refusal
from accounts.models import User
from accounts.ratelimit import rules
from kariba_site.oauth import detour
from kariba_site.web.pages import bare_error_page, error_page, user_of

PROBES = ("/healthz", "/readyz")


class Sessions(SessionMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        """Closes a session's streams when its key changes: on signing out or in, or lapsing."""
        came_with = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        if came_with and came_with != request.session.session_key:
            tickets.end_session(came_with)
        return super().process_response(request, response)


class Locale(LocaleMiddleware):
    """Activates the user's language and zone, or else the browser's language and UTC.

    While an app waits for consent, the language that it asks for comes before both.
    """

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        if request.path_info.startswith("/admin/"):  # moderators share one language and one clock
            translation.activate(settings.LANGUAGE_CODE)
        elif request.path_info not in PROBES and isinstance(user := request.user, User):
            translation.activate(user.language or translation.get_language())
            timezone.activate(user.time_zone)
        if asked := detour.language_asked(request.get_full_path()):
            translation.activate(asked)
        request.LANGUAGE_CODE = translation.get_language()

    def __call__(self, request: HttpRequest) -> Any:
        try:
            return super().__call__(request)
        finally:  # this thread's next request may be the API's
            translation.deactivate()
            timezone.deactivate()


class Limits(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if not settings.RATE_LIMITS or request.path_info in PROBES:
            return None
        try:
            rules.count_request(request, user_of(request))
        except Refusal as refusal:
            response = bare_error_page(429, refusal.detail)
            response["Retry-After"] = refusal.extra["retry_after"]
            return response
        return None


class RepeatedParameters(MiddlewareMixin):
    """Refuses an address that gives several values where its page reads one."""

    def process_view(self, request: HttpRequest, *view: Any) -> None:
        if any(len(values) > 1 for _, values in request.GET.lists()):
            request.GET = StrictQuery(request.GET.urlencode())  # type: ignore[assignment]

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return bare_error_page(400, error.faults[0].detail) if isinstance(error, Repeated) else None


class Children(MiddlewareMixin):
    def process_view(self, request: Any, view: object, *_route: object) -> HttpResponse | None:
        """Refuses a child the pages whose operation is closed to it."""
        if request.path_info in PROBES or not isinstance(request.user, User):
            return None
        try:
            operations.require_old_enough(getattr(view, "operation", ""), request.user)
        except Refusal as refusal:
            if request.path_info == detour.CONSENT_PATH:  # a guardian may share the device
                facts = {"why": refusal.detail, "can_switch": True}
                return render(request, "idp/oidc/error.html", facts, status=403)
            return error_page(request, 403, refusal.detail)
        return None
