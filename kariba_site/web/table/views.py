"""The table's page, the part of it that changes, and making a move."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.lib.errors import Refusal
from games import selectors
from games.engine.payloads import Json
from games.notifications import inbox
from games.services import play
from kariba_site.web.forms import number_in
from kariba_site.web.pages import POST, Request, page
from kariba_site.web.room import context, waiting
from kariba_site.web.table import board
from kariba_site.web.table.choice import chosen_move


@page(operation="get_match")
def table(request: Request, match_id: UUID) -> HttpResponse:
    try:
        view = selectors.view_for(request.user, match_id)
    except Refusal as refusal:
        if refusal.code == "not_found" and (why := context.why_no_seat(request.user, match_id)):
            return render(request, "web/room/no_seat.html", {"why": why})
        raise
    if view["status"] == "waiting":
        return waiting.waiting_page(request, view)
    since = view["seq"] if view["you"] is None else view["seen_seq"]
    room = {**context.seating(view), "chat": context.chat_of(request.user, view)}
    shown = {"room": room, **board.context(request.user, view, since)}
    return render(request, "web/table/table.html", shown)


@page(operation="get_match")
def live_board(request: Request, match_id: UUID) -> HttpResponse:
    """Renders the part that changes. Events after `since` are marked as new."""
    view = selectors.view_for(request.user, match_id)
    if view["status"] == "waiting":
        return redirect("table", match_id)
    return _board(request, view, number_in(request.GET, "since"))


@page(POST, operation="make_move", repeatable=True)
def move(request: Request, match_id: UUID) -> HttpResponse:
    """Makes a move. The form names its turn, so sending it twice makes one move."""
    turn, seq = number_in(request.POST, "turn"), number_in(request.POST, "seq")
    played = play.play(request.user, match_id, turn, chosen_move(request.POST))
    _mark_seen(request, match_id, seq)
    if "HX-Request" not in request.headers:
        return redirect("table", match_id)
    return _board(request, selectors.own_view(played.table, request.user), seq)


@page(POST, operation="mark_seen")
def mark_seen(request: Request, match_id: UUID) -> HttpResponse:
    _mark_seen(request, match_id, number_in(request.POST, "seq"))
    return HttpResponse(status=204)


def _board(request: Request, view: Json, since: int) -> HttpResponse:
    return render(request, "web/table/_live.html", board.context(request.user, view, since))


def _mark_seen(request: Request, match_id: UUID, seq: int) -> None:
    play.mark_seen(request.user, match_id, seq)
    inbox.mark_read(request.user, match=match_id)
