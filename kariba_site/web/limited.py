"""Pages and the OAuth routes count against the same overall limits as the API."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from accounts.lib.errors import Refusal
from accounts.models import User
from accounts.ratelimit import rules
from kariba_site.web.middleware import PROBES
from kariba_site.web.pages import bare_error_page


class Limits(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if not settings.RATE_LIMITS or request.path_info in PROBES:
            return None
        try:
            rules.count_request(request, request.user if isinstance(request.user, User) else None)
        except Refusal as refusal:
            response = bare_error_page(429, refusal.detail)
            response["Retry-After"] = refusal.extra["retry_after"]
            return response
        return None
