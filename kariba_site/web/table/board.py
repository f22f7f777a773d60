"""The template context of the table, from one seat's view."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.notifications import story
from kariba_site.web.room.context import seating
from kariba_site.web.table import news

SOON = timedelta(minutes=1)


def context(user: User, view: Json, since: int) -> Json:
    seats = [_seat(view, seat) for seat in view["seats"]]
    lines = news.lines(user, view, since)
    ended = [line for line in lines if line["new"] and line["type"] == "game_finished"]
    return {
        "view": view,
        "game": view["game"],
        "since": since,
        "seats": seats,
        "me": None if view["you"] is None else seats[view["you"]],
        "mover": None if view["to_move"] is None else seats[view["to_move"]],
        "almost_due": view["deadline"] and view["deadline"] - timezone.now() < SOON,
        "has_chat": view["you"] is not None and sum(not seat["bot"] for seat in seats) > 1,
        "is_asked_to_abort": _is_asked_to_abort(view),
        "previews": _previews(view),
        "news": lines,
        "missed": sum(line["new"] and not line["mine"] for line in lines),
        "game_just_ended": ended[-1] if ended else None,
        "verdict": _verdict(view),
        "ranking": sorted(seats, key=lambda seat: seat["rank"] or 0),
        "next_match": _next_match(user, view),
    }


def _seat(view: Json, seat: Json) -> Json:
    game, number = view["game"], seat["seat"]
    shown = {**seat, "name": story.name_of(view, number), "is_me": number == view["you"]}
    if game is None:
        return shown
    return {**shown, "score": game["scores"][number], "holds": game["hand_counts"][number]}


def _is_asked_to_abort(view: Json) -> bool:
    room = seating(view)
    return bool(room["want_abort"]) and not room["you"]["wants_abort"]


def _previews(view: Json) -> list[Json]:
    """Gives one legal move for each animal and count: a card's source never alters a chase."""
    return list({(move["animal"], move["count"]): move for move in view["legal_moves"]}.values())


def _verdict(view: Json) -> str | None:
    winners = view["winners"]
    if view["status"] == "active":
        return None
    if view["status"] == "aborted":
        return _("This match was called off")
    if view["status"] == "annulled":
        return _("This result no longer counts")
    if view["you"] in winners:
        return _("You win!") if len(winners) == 1 else _("You share first place!")
    if len(winners) > 1:
        return _("First place is shared")
    return _("%(name)s wins") % {"name": story.name_of(view, winners[0])}


def _next_match(user: User, view: Json) -> UUID | None:
    others = selectors.my_matches(user, "active", True).exclude(pk=view["id"])
    return others.values_list("pk", flat=True).first()
