"""The template context of the table, from one seat's view."""

from uuid import UUID

from accounts.models import User
from games import selectors, wording
from games.engine.payloads import Json
from kariba_site.web.table import clock, news, notes, plan_words, result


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
        "clock": clock.context(view),
        "is_live": clock.is_live(view),
        "has_chat": view["you"] is not None and sum(not seat["bot"] for seat in seats) > 1,
        "notes": notes.above_the_board(view),
        "own_forfeit": _own_forfeit(view),
        "previews": _previews(view),
        "plan": plan_words.at_the_table(view),
        "news": lines,
        "missed": sum(line["new"] and not line["mine"] for line in lines),
        "game_just_ended": ended[-1] if ended else None,
        "result": result.context(user, view),
        "why_unrated": notes.why_unrated(view),
        "ranking": sorted(seats, key=lambda seat: seat["rank"] or 0),
        "next_match": _next_match(user, view),
    }


def _seat(view: Json, seat: Json) -> Json:
    game, number = view["game"], seat["seat"]
    shown = {**seat, "name": wording.name_of(view, number), "is_me": number == view["you"]}
    shown["label"] = notes.seat_label(seat)
    if game is None:
        return shown
    return {**shown, "score": game["scores"][number], "holds": game["hand_counts"][number]}


def _own_forfeit(view: Json) -> str | None:
    if view["you"] is None or (status := view["seats"][view["you"]]["status"]) == "playing":
        return None
    return wording.endings.forfeit(view, view["you"], status)


def _previews(view: Json) -> list[Json]:
    """Gives one legal move for each animal and count: a card's source never alters a chase."""
    return list({(move["animal"], move["count"]): move for move in view["legal_moves"]}.values())


def _next_match(user: User, view: Json) -> UUID | None:
    """Gives the next match that waits for the user.

    It goes round the list. A bot answers at once, so going to the most urgent every time could
    lead back and forth between two matches for ever.
    """
    ids = selectors.waiting_for(user)
    if view["id"] in ids:
        place = ids.index(view["id"])
        ids = ids[place + 1 :] + ids[:place]
    return ids[0] if ids else None
