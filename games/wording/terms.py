"""The parts that sentences are made of: names, cards, scores, dates and lengths of time."""

from collections.abc import Sequence
from datetime import datetime

from django.utils.formats import date_format
from django.utils.translation import get_language, ngettext, ngettext_lazy
from django.utils.translation import gettext as _

from accounts.names import marked
from games.engine.payloads import Json

LOWER_CASE_DATES = {"bg"}  # Django capitalises the months in these languages, wrongly
_CARDS = (
    ngettext_lazy("%(count)d mouse", "%(count)d mice", "count"),
    ngettext_lazy("%(count)d meerkat", "%(count)d meerkats", "count"),
    ngettext_lazy("%(count)d zebra", "%(count)d zebras", "count"),
    ngettext_lazy("%(count)d giraffe", "%(count)d giraffes", "count"),
    ngettext_lazy("%(count)d ostrich", "%(count)d ostriches", "count"),
    ngettext_lazy("%(count)d leopard", "%(count)d leopards", "count"),
    ngettext_lazy("%(count)d rhino", "%(count)d rhinos", "count"),
    ngettext_lazy("%(count)d elephant", "%(count)d elephants", "count"),
)


def name_of(view: Json, seat: int) -> str:
    """A player's marked name, or a built-in bot's level. Several of one level are numbered."""
    shown = view["seats"][seat]
    if not (level := shown["bot"]):
        name = shown["username"] or _("Player %(number)d") % {"number": seat + 1}
        return marked(name, shown.get("is_bot", False))
    names = {"easy": _("Easy bot"), "normal": _("Normal bot"), "hard": _("Hard bot")}
    name = names.get(level, level)
    alike = [number for number, each in enumerate(view["seats"]) if each.get("bot") == level]
    return str(name) if len(alike) == 1 else f"{name} {alike.index(seat) + 1}"


def opponents(view: Json) -> str:
    taken = (each["seat"] for each in view["seats"] if each["status"] != "open")
    return ", ".join(name_of(view, seat) for seat in taken if seat != view["you"])


def scores(view: Json, points: Sequence[int]) -> str:
    return ", ".join(f"{name_of(view, seat)} ({each})" for seat, each in enumerate(points))


def cards(animal: int, count: int) -> str:
    return _CARDS[animal - 1] % {"count": count}


def cards_played(move: Json) -> str:
    """A move's cards, with how many of them came from the open row."""
    played = cards(move["animal"], move["count"])
    if not (count := move.get("from_open")):
        return played
    return _("%(cards)s (%(open)d from the open row)") % {"cards": played, "open": count}


def dated(moment: datetime, pattern: str = "j M Y") -> str:
    """Formats a date in the reader's language. `moment` is in their zone already."""
    text = date_format(moment, pattern)
    return text.lower() if get_language() in LOWER_CASE_DATES else text


def duration(seconds: int) -> str:
    """A length of time in its largest unit and the next, such as "2 days 3 hours"."""
    minutes, second = divmod(abs(seconds), 60)
    hours, minute = divmod(minutes, 60)
    day, hour = divmod(hours, 24)
    parts = [
        (day, ngettext("%(count)d day", "%(count)d days", day)),
        (hour, ngettext("%(count)d hour", "%(count)d hours", hour)),
        (minute, ngettext("%(count)d minute", "%(count)d minutes", minute)),
        (second, ngettext("%(count)d second", "%(count)d seconds", second)),
    ]
    while len(parts) > 1 and not parts[0][0]:
        del parts[0]
    shown = [part for part in parts[:2] if part[0]] or parts
    return " ".join(words % {"count": count} for count, words in shown)
