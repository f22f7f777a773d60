"""A match in words, from one seat's view and that seat's views of the events."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.utils.formats import date_format
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from games.engine.payloads import Json

TOLD = ("move_played", "game_finished", "player_forfeited")
MOST_LINES = 12
LOWER_CASE_DATES = {"bg"}  # Django capitalises the months in these languages, wrongly


def name_of(view: Json, seat: int) -> str:
    shown = view["seats"][seat]
    if shown["bot"]:
        return _("Bot %(number)d") % {"number": seat + 1}
    return str(shown["username"] or _("Player %(number)d") % {"number": seat + 1})


def opponents(view: Json) -> str:
    taken = (each["seat"] for each in view["seats"] if each["status"] != "open")
    return ", ".join(name_of(view, seat) for seat in taken if seat != view["you"])


def scores(view: Json, points: Sequence[int]) -> str:
    return ", ".join(f"{name_of(view, seat)} ({each})" for seat, each in enumerate(points))


def is_own_move(event: Json, seat: int | None) -> bool:
    """Whether the seat's player made this move. A stand-in's move is news to them."""
    return event["type"] == "move_played" and event["seat"] == seat and not event["auto"]


def since_last_move(view: Json, events: Sequence[Json]) -> list[str]:
    lines: list[str] = []
    for event in events:
        if is_own_move(event, view["you"]):
            lines.clear()
        else:
            lines.append(" ".join(_sentences(view, event)))
    return lines if len(lines) <= MOST_LINES else ["…", *lines[-MOST_LINES:]]


def cards(animal: int, count: int) -> str:
    phrases = (
        ngettext("%(count)d mouse", "%(count)d mice", count),
        ngettext("%(count)d meerkat", "%(count)d meerkats", count),
        ngettext("%(count)d zebra", "%(count)d zebras", count),
        ngettext("%(count)d giraffe", "%(count)d giraffes", count),
        ngettext("%(count)d ostrich", "%(count)d ostriches", count),
        ngettext("%(count)d leopard", "%(count)d leopards", count),
        ngettext("%(count)d rhino", "%(count)d rhinos", count),
        ngettext("%(count)d elephant", "%(count)d elephants", count),
    )
    return phrases[animal - 1] % {"count": count}


def dated(moment: datetime, pattern: str = "j M Y") -> str:
    """Formats a date in the reader's language. `moment` is in their zone already."""
    text = date_format(moment, pattern)
    return text.lower() if get_language() in LOWER_CASE_DATES else text


def _sentences(view: Json, event: Json) -> Iterator[str]:
    if event["type"] == "game_finished":
        facts = {"number": event["game_number"], "scores": scores(view, event["scores"])}
        yield _("Game %(number)d ended: %(scores)s.") % facts
    elif event["type"] == "player_forfeited":
        yield _forfeit(event["reason"]) % {"name": name_of(view, event["seat"])}
    else:
        played = cards(event["animal"], event["count"])
        yield _move(view, event) % {"name": name_of(view, event["seat"]), "cards": played}
        if event["captured"]:
            yield _("That chased away %(cards)s.") % {"cards": cards(**event["captured"])}


def _move(view: Json, event: Json) -> str:
    if not event["auto"] or view["seats"][event["seat"]]["bot"]:
        return _("%(name)s played %(cards)s.")
    if event["seat"] == view["you"]:
        return _("A stand-in played %(cards)s for you.")
    return _("A stand-in played %(cards)s for %(name)s.")


def _forfeit(reason: str) -> str:
    known = {"resigned": _("%(name)s resigned."), "timed_out": _("%(name)s ran out of time.")}
    return known.get(reason, _("%(name)s left the match."))
