"""A player's sanctions and appeals, and the middleware that keeps a suspended one to them."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from accounts import operations, restrictions
from accounts.lib.errors import Refusal
from accounts.models import User
from accounts.services import profile
from kariba_site.moderation import cases
from kariba_site.moderation.models import Sanction
from kariba_site.moderation.sanctions import restricting
from kariba_site.web.pages import POST, Request, page
from kariba_site.web.sending import unsent
from kariba_site.web.sign_in import next_url


@page(operation="list_sanctions")
def sanctions(request: Request) -> HttpResponse:
    """Shows them all. A player who was renamed learns their name here, so the old one ends."""
    response = _show(request)
    if request.method == "GET":
        profile.forget_former_name(request.user)
    return response


@page(POST, operation="appeal")
def appeal(request: Request, sanction_id: UUID) -> HttpResponse:
    cases.appeal(request.user, sanction_id, request.POST.get("text", ""))
    return redirect("sanctions")


def _show(request: Request, status: int = 200) -> HttpResponse:
    context = {
        "sanctions": cases.sanctions_of(request.user).select_related("message"),
        "banned": _ban_of(request.user),
        "onward": next_url(request),
        "suspended": restrictions.applies(request.user, "suspended"),
        "longest": cases.MAX_APPEAL_LENGTH,
    }
    response = render(request, "web/sanctions.html", context, status=status)
    add_never_cache_headers(response)
    return response


def _ban_of(user: User) -> Sanction | None:
    return restricting().filter(user=user, kind=Sanction.Kind.BAN).first()


class Suspensions(MiddlewareMixin):
    def process_view(self, request: Any, view: object, *_route: object) -> HttpResponse | None:
        """Shows a suspended player their sanctions, in place of any page that is closed to them."""
        if getattr(view, "operation", None) in operations.OPEN_WHILE_SUSPENDED:
            return None
        if not (isinstance(request.user, User) and restrictions.applies(request.user, "suspended")):
            return None
        if unsent.is_script(request):
            if ban := _ban_of(request.user):
                words = _("Your account is banned: %(reason)s") % {"reason": ban.reason}
                return unsent.in_plain_words(403, words)
            try:
                restrictions.require_not(request.user, "suspended")
            except Refusal as refusal:
                return unsent.in_plain_words(403, refusal.detail)
        return _show(request, status=403)
