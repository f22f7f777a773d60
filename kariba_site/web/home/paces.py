"""The named paces that the pages offer in place of numbers, and how long a game takes at each."""

from typing import NamedTuple

from django.conf import settings as site
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from games import wording
from games.engine import clock
from games.engine.payloads import Json
from games.engine.settings import LONG_TURN_SECONDS, Settings
from games.services.creation import usual_turn
from games.wording.clocks import DAY, HOUR, MINUTE
from kariba_site.web.table.clock import LIVE_TURN_SECONDS

USUAL = "easygoing"
MOVES_IN_A_GAME = 47  # for two players
SHARE_OF_A_TURN = 1 / 3  # what a move is assumed to take
RUNNING_SHARE = {"nights": 14 / 24, "weekends": 5 / 7}  # of all time, what each pause leaves
WEEK = 7 * DAY


class Pace(NamedTuple):
    name: str
    clock: Json  # the three settings that make a clock

    @property
    def words(self) -> str:
        return wording.clock(self.clock)

    @property
    def may_be_rated(self) -> bool:
        return clock.has_long_turns(Settings(**self.clock))

    @property
    def game_length(self) -> str:
        """How long a game should take, as a round figure."""
        seconds = MOVES_IN_A_GAME * SHARE_OF_A_TURN * self.clock["turn_seconds"]
        for pause in self.clock["pauses"]:
            seconds /= RUNNING_SHARE[pause]
        unit = next((each for each in (WEEK, DAY, HOUR) if seconds >= 2 * each), 5 * MINUTE)
        count = round(seconds / unit)
        weeks = ngettext("%(count)d week", "%(count)d weeks", count) % {"count": count}
        length = weeks if unit == WEEK else wording.exact_duration(count * unit)
        return _("about %(time)s a game") % {"time": length}


def offered() -> dict[str, Pace]:
    """Gives the paces, quickest first.

    The site's least turn lengthens a pace's turn, and rules the pace out if its name would mislead.
    """
    least, paces = site.MIN_TURN_SECONDS, {}
    if least <= LIVE_TURN_SECONDS:
        paces["now"] = Pace(_("Now"), clock_of(max(MINUTE, least), 5 * MINUTE))
    if least < LONG_TURN_SECONDS:
        paces["brisk"] = Pace(_("Brisk"), clock_of(max(4 * HOUR, least), DAY, "nights"))
    return paces | {USUAL: Pace(_("Easygoing"), clock_of(usual_turn()))}


def name_of(settings: Settings) -> str:
    """Gives the name of the pace that has exactly this clock, or ""."""
    its = clock_of(settings.turn_seconds, settings.reserve_seconds, *settings.pauses)
    return next((pace.name for pace in offered().values() if pace.clock == its), "")


def clock_of(turn_seconds: int, reserve_seconds: int = 0, *pauses: str) -> Json:
    return {"turn_seconds": turn_seconds, "reserve_seconds": reserve_seconds, "pauses": pauses}
