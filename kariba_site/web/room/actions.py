"""What a player can do besides moving: resign, give time, abort, rematch and block."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts import children
from accounts.names import marked
from games import selectors
from games.clocks import timeouts
from games.services import blocking, endings, pairing
from kariba_site.web.forms import number_in, to_table
from kariba_site.web.pages import FORM, POST, Request, back, page, rate_limited
from kariba_site.web.room import context


@page(operation="get_match")
def actions(request: Request, match_id: UUID) -> HttpResponse:
    room = context.seating(selectors.view_for(request.user, match_id))
    return context.if_changed(request, "web/room/_choices.html", room)


@page(FORM, operation="resign")
def resign(request: Request, match_id: UUID) -> HttpResponse:
    if request.method == "POST":
        endings.resign(request.user, match_id)
        return to_table(match_id)
    room = context.seating(selectors.view_for(request.user, match_id))
    if not room["plays"]:
        return to_table(match_id)
    return render(request, "web/room/resign.html", {"room": room})


@page(POST, operation="give_more_time")
def give_time(request: Request, match_id: UUID) -> HttpResponse:
    """Gives more time to the turn that the page showed, so never to someone else."""
    turn = number_in(request.POST, "turn")
    with rate_limited(request):
        timeouts.give_time(request.user, match_id, None, turn)
    return to_table(match_id)


@page(POST, operation="offer_abort")
def offer_abort(request: Request, match_id: UUID) -> HttpResponse:
    with rate_limited(request):
        endings.offer_abort(request.user, match_id)
    return to_table(match_id)


@page(POST, operation="withdraw_abort")
def withdraw_abort(request: Request, match_id: UUID) -> HttpResponse:
    endings.withdraw_abort(request.user, match_id)
    return to_table(match_id)


@page(POST, operation="decline_abort")
def decline_abort(request: Request, match_id: UUID) -> HttpResponse:
    endings.decline_abort(request.user, match_id)
    return to_table(match_id)


@page(POST, operation="rematch")
def rematch(request: Request, match_id: UUID) -> HttpResponse:
    with rate_limited(request):
        return to_table(pairing.rematch(request.user, match_id, request.POST.get("entropy", "")))


@page(FORM, operation="block_user")
def block(request: Request, match_id: UUID, user_id: UUID) -> HttpResponse:
    """Blocks another player. It goes by id, since a seat or a name may change hands meanwhile."""
    room = context.seating(selectors.view_for(request.user, match_id))
    seat = next((each for each in room["others"] if each["user_id"] == user_id), None)
    if not (seat and seat["username"]) or user_id in children.family_ids(request.user):
        return to_table(match_id)
    name = marked(seat["username"], seat["is_bot"])
    if request.method != "POST":
        return render(request, "web/room/block.html", {"room": room, "name": name})
    blocking.block(request.user, seat["username"])
    messages.success(request, _("You have blocked %(name)s.") % {"name": name})
    return back(request)
