"""A match's chat. Its script asks for the list of messages alone; a plain form gets a page."""

from uuid import UUID

from django.http import HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render

from accounts.lib.errors import CODES, Refusal
from games import selectors
from games.chat import services
from games.engine.payloads import Json
from kariba_site.web.forms import to_table
from kariba_site.web.pages import FORM, POST, Request, in_words, page, rate_limited
from kariba_site.web.room import context
from kariba_site.web.sending import unsent

SCRIPT = "HX-Request"


@page(FORM, operation="send_message")
def chat(request: Request, match_id: UUID) -> HttpResponseBase:
    if request.method != "POST":
        return _show(request, match_id)
    try:
        with rate_limited(request):
            text = request.POST.get("text", "")
            services.send(request.user, match_id, text)
    except Refusal as refusal:
        return _refuse(request, match_id, refusal)
    return read(request, match_id=match_id)


@page(POST, operation="read_messages", repeatable=True)
def read(request: Request, match_id: UUID) -> HttpResponse:
    """Marks the chat as read, as far as the page had shown it."""
    services.mark_read(request.user, match_id, _number(request.POST.get("read", "")))
    if SCRIPT in request.headers:
        return HttpResponse(status=204)
    return HttpResponseRedirect(f"/matches/{match_id}#chat")


def _show(request: Request, match_id: UUID) -> HttpResponse:
    is_part = SCRIPT in request.headers
    is_recent = is_part and "whole" not in request.GET
    most = context.RECENT_MESSAGES if is_recent else context.MESSAGES_ON_A_PAGE
    room = _room(request, match_id, most, _number(request.GET.get("before", "")))
    if not (room["chat"] or is_part):
        return to_table(match_id)
    return render(request, f"web/room/{'_chat_news' if is_part else 'chat'}.html", {"room": room})


def _refuse(request: Request, match_id: UUID, refusal: Refusal) -> HttpResponse:
    """Says why a message was refused, and keeps what was typed in its box."""
    fault, status = in_words(refusal), CODES[refusal.code][0]
    if SCRIPT in request.headers:
        return unsent.in_plain_words(status, fault)
    room = _room(request, match_id, context.MESSAGES_ON_A_PAGE)
    room |= {"fault": fault, "draft": request.POST.get("text", "")}
    return render(request, "web/room/chat.html", {"room": room}, status=status)


def _room(request: Request, match_id: UUID, most: int, before: int = 0) -> Json:
    view = selectors.view_for(request.user, match_id)
    return {**context.seating(view), "chat": context.chat_of(request.user, view, most, before)}


def _number(text: str) -> int:
    return int(text[:9]) if text.isdecimal() else 0
