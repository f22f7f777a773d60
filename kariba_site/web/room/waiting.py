"""The waiting room: joining, leaving, and the host's invitations and bots."""

from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games import selectors
from games.bots.levels import LEVELS
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.models import Departure
from games.notifications import inbox, match_messages
from games.ratings import weekly_limit
from games.services import invitations, lobby
from kariba_site.web.forms import number_in, to_table
from kariba_site.web.pages import POST, Request, page, rate_limited
from kariba_site.web.room import context


def waiting_page(request: Request, view: Json) -> HttpResponse:
    inbox.mark_read(request.user, match=view["id"])
    room = {**waiting_room(view, request.user), "chat": context.chat_of(request.user, view)}
    return render(request, "web/room/waiting.html", {"room": room})


def waiting_room(view: Json, user: User | None) -> Json:
    free_seats = [seat["seat"] for seat in view["seats"] if seat["status"] == "open"]
    is_outside = user is not None and all(seat["user_id"] != user.id for seat in view["seats"])
    seating = context.seating(view)
    is_invited = seating["you"] is not None and seating["you"]["status"] == "invited"
    return {
        **seating,
        "host": view["seats"][CREATOR],
        "is_host": view["you"] == CREATOR,
        "is_offered_rematch": is_invited and bool(selectors.rematches_among([view["id"]])),
        "has_free_seat": bool(free_seats),
        "free_seats": free_seats,
        "why_no_seat": context.why_no_seat(user, view["id"]) if user and is_outside else "",
        "who_left": _who_left(user, view) if user and view["you"] == CREATOR else "",
        "may_join": user is not None and bool(free_seats) and not _was_removed(user, view),
        "will_be_unrated": user is not None and bool(weekly_limit.will_be_unrated(user, [view])),
        "reasons": _reasons_to_decline(),
        "levels": list(LEVELS),
        "code_page": f"{urlsplit(settings.BASE_URL).netloc}/join",
    }


def _reasons_to_decline() -> list[tuple[str, str]]:
    return [
        ("later", _("Not just now")),
        ("too_fast", _("Too fast for me")),
        ("too_slow", _("Too slow for me")),
        ("variant", _("Not my kind of match")),
    ]


def _who_left(host: User, view: Json) -> str:
    """Tells the host why a seat is free, until anything else happens in the match."""
    told = inbox.last_departures(host, [view["id"]]).get(view["id"])
    return match_messages.who_left(told, view) if told and told.seq == view["seq"] else ""


def _was_removed(user: User, view: Json) -> bool:
    return Departure.objects.filter(user=user, match=view["id"], removed=True).exists()


@page(operation="get_match")
def seats(request: Request, match_id: UUID) -> HttpResponse:
    """Refreshes the waiting room, or loads the page anew if the wait is over or the seat is gone.

    It does so by a redirect, since a reload would keep the scrolling, with the board off screen.
    """
    anew = HttpResponse(status=204, headers={"HX-Redirect": f"/matches/{match_id}"})
    try:
        view = selectors.view_for(request.user, match_id)
    except Refusal:
        return anew
    status = "none" if view["you"] is None else view["seats"][view["you"]]["status"]
    if view["status"] != "waiting" or request.GET.get("seat", status) != status:
        return anew
    return context.if_changed(request, "web/room/_waiting.html", waiting_room(view, request.user))


@page(POST, operation="join_match")
def join(request: Request, match_id: UUID) -> HttpResponse:
    """Takes a seat with no code: by invitation, or because the match is public."""
    with rate_limited(request):
        lobby.join(request.user, match_id, entropy=request.POST.get("entropy", ""))
    return to_table(match_id)


@page(POST, operation="leave_match")
def leave(request: Request, match_id: UUID) -> HttpResponse:
    lobby.leave(request.user, match_id, request.POST.get("reason", ""))
    return HttpResponseRedirect("/")


@page(POST, operation="invite")
def invite(request: Request, match_id: UUID) -> HttpResponse:
    with rate_limited(request):
        invitations.invite(request.user, match_id, request.POST.get("username", "").strip())
    return to_table(match_id)


@page(POST, operation="remove_player")
def remove(request: Request, match_id: UUID) -> HttpResponse:
    invitations.remove(request.user, match_id, request.POST.get("username", "").strip())
    return to_table(match_id)


@page(POST, operation="fill_with_bots")
def fill_with_bots(request: Request, match_id: UUID) -> HttpResponse:
    level = request.POST.get("level", "normal")
    seat = number_in(request.POST, "seat") if "seat" in request.POST else None
    lobby.fill_with_bots(request.user, match_id, level, seat)
    return to_table(match_id)


@page(POST, operation="replace_code")
def replace_code(request: Request, match_id: UUID) -> HttpResponse:
    with rate_limited(request):
        invitations.replace_code(request.user, match_id)
    messages.success(request, _("Here is a new link and code. The old ones no longer work."))
    return to_table(match_id)
