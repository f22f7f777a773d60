"""A match's clock in words: all of its terms in one sentence, and why it stands still."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from games.engine.payloads import Json
from games.wording.terms import dated

MINUTE, HOUR, DAY = 60, 3600, 86400


def clock(settings: Json) -> str:
    """The whole clock: the turn, the reserve and the pauses."""
    reserve, pauses = settings["reserve_seconds"], _pauses(set(settings["pauses"]))
    if reserve and pauses:
        text = _(
            "%(turn)s for a turn, plus %(reserve)s in reserve for the match, "
            "and the clock stops %(when)s."
        )
    elif reserve:
        text = _("%(turn)s for a turn, plus %(reserve)s in reserve for the match.")
    elif pauses:
        text = _("%(turn)s for a turn, and the clock stops %(when)s.")
    else:
        text = _("%(turn)s for a turn.")
    turn = exact_duration(settings["turn_seconds"])
    return text % {"turn": turn, "reserve": exact_duration(reserve), "when": pauses}


def _pauses(pauses: set[str]) -> str:
    if pauses == {"nights"}:
        return _("at night (22:00 to 08:00) in each player's time zone")
    if pauses == {"weekends"}:
        return _("at weekends in each player's time zone")
    if pauses:
        return _("at night (22:00 to 08:00) and at weekends in each player's time zone")
    return ""


def standstill(reason: str, until: datetime) -> str:
    """Why the clock stands still, and until when, in the zone that is active."""
    texts = {
        "nights": _("The clock is stopped for the night, until %(time)s."),
        "weekends": _("The clock is stopped for the weekend, until %(time)s."),
        "vacation": _("The clock is stopped for a vacation, until %(time)s."),
    }
    text = texts.get(reason, _("The clock is stopped until %(time)s."))
    return text % {"time": dated(timezone.localtime(until), "l j M, H:i")}


def exact_duration(seconds: int) -> str:
    """A length of time in the largest unit that divides it, such as "36 hours"."""
    for unit, words in (
        (DAY, ngettext("%(count)d day", "%(count)d days", seconds // DAY)),
        (HOUR, ngettext("%(count)d hour", "%(count)d hours", seconds // HOUR)),
        (MINUTE, ngettext("%(count)d minute", "%(count)d minutes", seconds // MINUTE)),
    ):
        if seconds % unit == 0:
            return words % {"count": seconds // unit}
    return ngettext("%(count)d second", "%(count)d seconds", seconds) % {"count": seconds}
