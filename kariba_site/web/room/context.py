"""The template context of the room: seats and chat. Templates get it as `room`."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts import preferences
from accounts.auth.tokens import digest_of
from accounts.lib.api.codec import to_json
from accounts.lib.errors import Refusal
from accounts.models import User
from games import meeting_policy, wording
from games.chat import selectors as chat
from games.chat.models import MAX_LENGTH, Message
from games.engine.payloads import Json
from games.models import Departure
from kariba_site.web.pages import Request

RECENT_MESSAGES, MESSAGES_ON_A_PAGE = 50, 100


def seating(view: Json) -> Json:
    you = None if view["you"] is None else view["seats"][view["you"]]
    others = [seat for seat in view["seats"] if seat["username"] and seat is not you]
    plays = view["status"] == "active" and you is not None and you["status"] == "playing"
    waited_for = [seat for seat in others if plays and seat["seat"] == view["to_move"]]
    return {
        "view": view,
        "url": f"/matches/{view['id']}",
        "shown": _fingerprint(view),
        "you": you,
        "others": others,
        "plays": plays,
        "waited_for": waited_for[0] if waited_for else None,
        "want_abort": [seat for seat in others if plays and seat["wants_abort"]],
        "reserves": _reserves(view),
    }


def _reserves(view: Json) -> list[tuple[str, str]]:
    """Gives each person who is playing, with the reserve that their last move left them."""
    if view["status"] != "active" or not view["settings"]["reserve_seconds"]:
        return []
    return [
        (
            _("You") if seat["seat"] == view["you"] else wording.name_of(view, seat["seat"]),
            wording.duration(seat["reserve_seconds"]) if seat["reserve_seconds"] else _("used up"),
        )
        for seat in view["seats"]
        if seat["status"] == "playing" and not seat["bot"]
    ]


def chat_of(user: User, view: Json, most: int = RECENT_MESSAGES, before: int = 0) -> Json | None:
    """Gives the chat to show, or None for a watcher, a guest, or one who plays only bots.

    It has the latest messages, or the latest `before` that number.
    """
    if view["you"] is None or view["seats"][view["you"]]["status"] == "invited":
        return None
    if sum(not seat["bot"] for seat in view["seats"]) < 2:
        return None
    newest = _newest_messages(user, view["id"], most + 1, before)
    return {
        "messages": newest[:most][::-1],
        "has_earlier": len(newest) > most,
        "before": before,
        "is_whole": most == MESSAGES_ON_A_PAGE,
        "last": newest[0].number if newest else 0,
        "read": chat.read_up_to(view["id"], user),
        "unread": view["unread_messages"],
        "muted": _why_muted(user),
        "friends_only": user.is_child or preferences.friends_only(user),
        "max_length": MAX_LENGTH,
    }


def _newest_messages(user: User, match_id: UUID, most: int, before: int) -> list[Message]:
    if not chat.last_number(match_id):  # the query below takes long to put into SQL
        return []
    visible = chat.visible(match_id, user)
    return list((visible.filter(number__lt=before) if before else visible).reverse()[:most])


def why_no_seat(user: User, match_id: UUID) -> str:
    """Tells someone who had a seat before the start what became of it. Others get ""."""
    departure = Departure.objects.filter(user=user, match=match_id).first()
    if departure is None:
        return ""
    if departure.removed:
        return _("The host removed you from this match. You can come back only by invitation.")
    if user.notifications.filter(match=match_id, type="removed", seq=departure.seq).exists():
        return _("The invitation was withdrawn.")
    return _("You no longer have a seat in this match: you left, or it was taken back.")


def if_changed(request: Request, template: str, room: Json) -> HttpResponse:
    """Renders a fragment, or answers 204 if it is current, so nothing moves under a finger."""
    if request.GET.get("shown") == room["shown"]:
        return HttpResponse(status=204)
    return render(request, template, {"room": room})


def _fingerprint(view: Json) -> str:
    facts = [view[name] for name in ("seq", "seats", "join_code", "rematch_id")]
    return digest_of(to_json(facts).decode())[:16]


def _why_muted(user: User) -> str:
    try:
        meeting_policy.require_may_talk(user)
    except Refusal as refusal:
        return refusal.detail
    return ""
