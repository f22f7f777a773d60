"""A player's sanctions and appeals, and the middleware that keeps a suspended one to them."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from accounts import operations, restrictions
from accounts.models import User
from accounts.services import profile
from games.notifications import inbox, messages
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
        inbox.mark_types_read(request.user, messages.ABOUT_SANCTIONS)
    return response


@page(operation="list_sanctions")
def is_over(request: Request) -> HttpResponse:
    """Has the page that shuts a player out reload, once they may play again."""
    is_shut_out = restrictions.applies(request.user, "suspended")
    return HttpResponse(status=204, headers={} if is_shut_out else {"HX-Refresh": "true"})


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
        if not unsent.is_script(request):
            return _show(request, status=403)
        response = unsent.in_plain_words(403, _why_shut_out(request.user))
        response["HX-Refresh"] = "true"  # a page left open must not go on saying "Your turn"
        return response


def _why_shut_out(user: User) -> str:
    if ban := _ban_of(user):
        return _("Your account is banned: %(reason)s") % {"reason": ban.reason}
    return restrictions.in_words(user, "suspended")
