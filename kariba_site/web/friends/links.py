"""The page behind a friend link, which survives signing up or in, and replacing the link."""

from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts import friends, operations
from accounts.lib.errors import Refusal
from accounts.models import User
from games.services import friendships
from kariba_site.web.friends.views import say_how_it_stands
from kariba_site.web.pages import FORM, POST, Request, done, error_page, page, rate_limited

FOLLOW = operations.declared("follow_friend_link")


@page(FORM, operation="open_friend_link", public=True)
def befriend(request: HttpRequest, code: str) -> HttpResponse:
    try:
        if request.method == "POST" and isinstance(request.user, User):
            return _follow(request, request.user, code)
        return _show(request, code)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        return error_page(request, 404, refusal.detail)


@page(POST, operation="replace_friend_link")
def replace(request: Request) -> HttpResponse:
    with rate_limited(request):
        friendships.replace_link(request.user)
    return done(request, _("Here is a new link. The old one no longer works."), "friends")


def _follow(request: HttpRequest, user: User, code: str) -> HttpResponse:
    with rate_limited(request, {"code": code}, FOLLOW):
        owner, status = friendships.follow_link(user, code)
    say_how_it_stands(request, owner.username, status)
    return redirect("home" if status == friends.FRIEND else "friends")


def _show(request: HttpRequest, code: str) -> HttpResponse:
    with rate_limited(request, {"code": code}):
        owner = friendships.link_owner(code)
    context = {
        "owner": owner,
        "is_friend": isinstance(request.user, User) and friends.are_friends(request.user, owner),
        "sign_in_query": urlencode({"next": request.path}, safe="/"),
        "takes_newcomers": settings.REGISTRATION != "closed",
    }
    return render(request, "web/friends/link.html", context)
