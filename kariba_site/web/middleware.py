"""What pages add to Django's middleware."""

from typing import Any

from django.conf import settings
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.utils import timezone, translation

from accounts.auth import tickets
from accounts.models import User

PROBES = ("/healthz", "/readyz")


class Sessions(SessionMiddleware):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        """Signing out, signing in and lapsing all leave the old key behind."""
        came_with = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        if came_with and came_with != request.session.session_key:
            tickets.end_session(came_with)
        return super().process_response(request, response)


class Locale(LocaleMiddleware):
    """The user's language and zone, or else the browser's language and UTC."""

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        if request.path_info.startswith("/admin/"):  # moderators share one language and one clock
            translation.activate(settings.LANGUAGE_CODE)
        elif request.path_info not in PROBES and isinstance(user := request.user, User):
            translation.activate(user.language or translation.get_language())
            timezone.activate(user.time_zone)
        request.LANGUAGE_CODE = translation.get_language()

    def __call__(self, request: HttpRequest) -> Any:
        try:
            return super().__call__(request)
        finally:  # this thread's next request may be the API's
            translation.deactivate()
            timezone.deactivate()
