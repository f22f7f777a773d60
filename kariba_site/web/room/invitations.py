"""The pages behind an invitation's link or code. The link survives signing up or in."""

import re
from urllib.parse import unquote, urlencode
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts import operations
from accounts.lib.errors import Refusal
from accounts.models import User
from games import selectors
from games.models import Match
from games.ratings import weekly_limit
from games.services import lobby
from games.store import join_codes
from kariba_site.api.problems import as_refusal
from kariba_site.web import club_links, tournament_links
from kariba_site.web.forms import to_table
from kariba_site.web.pages import FORM, in_words, page, rate_limited, user_of
from kariba_site.web.room.waiting import waiting_room

JOIN_MATCH = operations.declared("join_match")
LINK = re.compile(r"(?:/clubs|/tournaments)?/join/([^/?#]+)")


def code_in(next_url: str) -> str:
    """Gives the code in a match's, club's or tournament's link, or "". It admits newcomers."""
    found = LINK.match(next_url)
    return join_codes.tidy(unquote(found[1])) if found else ""


def after_sign_in(request: HttpRequest, next_url: str) -> str:
    """Gives the address to go on to, and lets in one who came by a match's or a club's link.

    If the match would turn unrated with them, or their nights would go by UTC, the link's page
    says so before they sit down. So does a tournament's, since joining it commits them for weeks.
    """
    code, user = code_in(next_url), user_of(request)
    if not (code and user) or next_url.startswith("/tournaments/"):
        return next_url
    try:
        if next_url.startswith("/clubs/"):
            next_url = club_links.link_to(code)
            return next_url if user.is_child else club_links.join(request, user, code)
        if _would_turn_unrated(user, code) or _would_pause_by_utc(user, code):
            return next_url
        return f"/matches/{_take_seat(request, user, code)}"
    except Exception as error:
        if not (refusal := as_refusal(error)):
            raise
    if refusal.code != "not_found":  # the link's own page explains that one
        messages.error(request, in_words(refusal))
    return next_url


@page(operation="list_matches", public=True)
def enter_code(request: HttpRequest) -> HttpResponse:
    if code := join_codes.tidy(request.GET.get("code", "")[:64]):
        link = club_links.link_to(code) if club_links.is_a_clubs(code) else f"/join/{code}"
        return HttpResponseRedirect(link)
    return render(request, "web/room/code.html")


@page(FORM, operation="get_invite", public=True)
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    try:
        if isinstance(request.user, User):
            if request.method == "POST":
                return to_table(_take_seat(request, request.user, code))
            if match_id := _own_match(request.user, code):
                return to_table(match_id)
        return _show(request, code)
    except Refusal as refusal:
        if refusal.code == "forbidden" and not request.user.is_authenticated:
            return HttpResponseRedirect(f"/login?{_back_to(code)}")  # a child's friend, perhaps
        if refusal.code != "not_found":
            raise
    if tournament_links.opens_one(code, request.user):
        return HttpResponseRedirect(tournament_links.link_to(code))
    fault = _("No match is waiting under this code. It may have started, or have a new code.")
    # The same page for every code, so that it tells nobody whether a match once had this one.
    shown = {"code": code, "fault": fault, "sign_in_query": _back_to(code)}
    return render(request, "web/room/code.html", shown, status=404)


def _show(request: HttpRequest, typed: str) -> HttpResponse:
    with rate_limited(request, {"code": typed}):
        view = selectors.invite_view(typed, user_of(request))
    shown = {
        "room": waiting_room(view, user_of(request)),
        "here": f"/join/{join_codes.tidy(typed)}",
        "sign_in_query": _back_to(typed),
        "takes_newcomers": settings.REGISTRATION != "closed",
    }
    return render(request, "web/room/invitation.html", shown)


def _back_to(code: str) -> str:
    return urlencode({"next": f"/join/{join_codes.tidy(code)}"}, safe="/")


def _would_turn_unrated(user: User, code: str) -> bool:
    waiting = Match.objects.filter(join_code=code, status="waiting", rated=True)
    rows = [selectors.summary(match, user) for match in selectors.with_seats(waiting)]
    return bool(weekly_limit.will_be_unrated(user, rows))


def _would_pause_by_utc(user: User, code: str) -> bool:
    waiting = Match.objects.filter(join_code=code, status="waiting")
    return user.time_zone == "UTC" and any(waiting.values_list("pauses", flat=True))


def _take_seat(request: HttpRequest, user: User, code: str) -> UUID:
    operations.require_open(JOIN_MATCH, user)
    with rate_limited(request, {"code": code}, JOIN_MATCH):
        match_id = _own_match(user, code) or selectors.invite_view(code, user)["id"]
        return lobby.join(user, match_id, code, request.POST.get("entropy", "")).match.id


def _own_match(user: User, code: str) -> UUID | None:
    own = Match.objects.filter(join_code=join_codes.tidy(code), seats__user=user)
    return own.values_list("id", flat=True).first()
