"""Pages and the OAuth routes count against the same overall limits as the API."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from accounts import charges
from accounts.errors import Refusal
from accounts.models import User
from kariba_site.web.middleware import ForPages


class Limits(ForPages):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if not settings.RATE_LIMITS or request.path_info in ("/healthz", "/readyz"):
            return None
        try:
            charges.count_request(request, request.user if isinstance(request.user, User) else None)
        except Refusal as refusal:
            headers = {"Retry-After": refusal.extra["retry_after"]}
            return HttpResponse(refusal.detail, "text/plain; charset=utf-8", 429, headers=headers)
        return None
