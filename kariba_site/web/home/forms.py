"""The forms for a new match and for the lobby's filters."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from games.bots.levels import LEVELS
from games.engine import settings as limits
from games.engine.payloads import Json
from games.services.creation import usual_turn
from games.wording import exact_duration
from games.wording.clocks import DAY, HOUR, MINUTE
from kariba_site.web.forms import Form
from kariba_site.web.home import paces
from kariba_site.web.templatetags.kariba import LEVEL_NAMES

TURNS = (
    *(MINUTE, 2 * MINUTE, 10 * MINUTE, HOUR, 4 * HOUR, 12 * HOUR),
    *(DAY, 2 * DAY, 3 * DAY, 7 * DAY, 30 * DAY),
)
RESERVES = (5 * MINUTE, 15 * MINUTE, HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY, 30 * DAY)
PAUSES = [
    ("nights", _("Stop at night (22:00 to 08:00)")),
    ("weekends", _("Stop at weekends")),
]
OWN_CLOCK = "own"
PLAYERS = [(each, each) for each in range(limits.MIN_PLAYERS, limits.MAX_PLAYERS + 1)]
GAMES = [(each, each) for each in range(1, limits.MAX_GAMES + 1)]
VARIANTS = [("standard", _("Standard")), ("open_play", _("Open cards"))]
TIMEOUTS = [("autoplay", _("A stand-in moves")), ("forfeit", _("The player loses"))]
THIRD_MISS = _("With a stand-in, the third missed turn in a row loses the match.")
BOT_LEVELS = [(level, LEVEL_NAMES.get(level, level)) for level in LEVELS]
DEFAULTS = limits.Settings()
ANY = [("", _("Any"))]


def _turns() -> list[tuple[int, str]]:
    allowed = {usual_turn(), *(each for each in TURNS if each >= settings.MIN_TURN_SECONDS)}
    return [(each, exact_duration(each)) for each in sorted(allowed)]


def _reserves() -> list[tuple[int, Any]]:
    return [(0, _("No reserve")), *((each, exact_duration(each)) for each in RESERVES)]


def _paces() -> list[tuple[str, Any]]:
    return [(key, pace.name) for key, pace in paces.offered().items()]


def _choice(
    label: Any, choices: Any, initial: Any = None, kind: Any = str, help_text: Any = ""
) -> forms.Field:
    return forms.TypedChoiceField(
        label=label,
        choices=choices,
        initial=initial,
        coerce=kind,
        required=False,
        help_text=help_text,
    )


class PaceForm(Form):
    """A form that offers the named paces in its field `pace`."""

    CLOCK_FIELDS = ("pace", "turn_seconds", "reserve_seconds", "pauses")
    NOT_FOR_CHILDREN = ("public", "rated")

    def pace_buttons(self) -> list[tuple[Any, paces.Pace | None]]:
        offered = paces.offered()
        return [(button, offered.get(button.data["value"])) for button in self["pace"]]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.CLOCK_FIELDS]


class NewMatchForm(PaceForm):
    pace = forms.ChoiceField(
        label=_("Pace"),
        choices=lambda: [*_paces(), (OWN_CLOCK, _("My own clock"))],
        initial=paces.USUAL,
        required=False,
        widget=forms.RadioSelect,
    )
    invite = forms.CharField(
        label=_("Invite by name"),
        help_text=_("Put commas between names. Or leave it empty, and share a link."),
        max_length=200,
        required=False,
        widget=forms.TextInput(
            {"autocapitalize": "none", "autocomplete": "off", "dir": "auto", "list": "names"}
        ),
    )
    players = _choice(_("Players"), PLAYERS, DEFAULTS.players, int)
    games = _choice(_("Games"), GAMES, DEFAULTS.games, int)
    variant = _choice(_("Variant"), VARIANTS, DEFAULTS.variant)
    level = _choice(_("Bot level"), BOT_LEVELS, "normal")
    turn_seconds = _choice(_("Time for a turn"), _turns, usual_turn, int)
    reserve_seconds = _choice(
        _("Reserve"),
        _reserves,
        0,
        int,
        _("Each player's extra time for the whole match. It is used when a turn's time runs out."),
    )
    pauses = forms.MultipleChoiceField(
        choices=PAUSES, required=False, widget=forms.CheckboxSelectMultiple
    )
    on_timeout = _choice(
        _("When time runs out"), TIMEOUTS, DEFAULTS.on_timeout, help_text=THIRD_MISS
    )
    i_start = forms.BooleanField(label=_("I move first"), required=False)
    public = forms.BooleanField(label=_("Public: anyone may join or watch"), required=False)
    rated = forms.BooleanField(label=_("Rated"), required=False)

    def wishes(self) -> Json:
        names = ("players", "games", "variant", "on_timeout", "rated")
        chosen = {name: value for name in names if (value := self.cleaned_data[name]) != ""}
        return chosen | self._clock()

    def _clock(self) -> Json:
        """Gives the named pace's clock. The details show, and count, only when none is chosen."""
        given = self.cleaned_data
        if pace := paces.offered().get(given["pace"]):
            return pace.clock
        turn, reserve = given["turn_seconds"] or usual_turn(), given["reserve_seconds"] or 0
        return paces.clock_of(turn, reserve, *given["pauses"])

    def settings(self, guests: int = 0) -> limits.Settings:
        """Gives what was chosen, with more seats if the guests need them."""
        wishes = self.wishes()
        seats = max(wishes.get("players", DEFAULTS.players), min(guests + 1, limits.MAX_PLAYERS))
        return limits.Settings(
            first_seat=0 if self.cleaned_data["i_start"] else None,
            visibility="public" if self.cleaned_data["public"] else "private",
            **wishes | {"players": seats},
        )


class LobbyFilter(PaceForm):
    pace = forms.ChoiceField(
        label=_("Pace"),
        choices=lambda: [
            *ANY,
            *_paces(),
            ("quick", _("Any clock under 12 hours")),
            ("slow", _("Any clock of 12 hours or more")),
        ],
        help_text=_("The reserve counts towards 12 hours if a turn has an hour or more."),
        required=False,
        widget=forms.RadioSelect,
    )
    players = _choice(_("Players"), ANY + PLAYERS, kind=int)
    games = _choice(_("Games"), ANY + GAMES, kind=int)
    variant = _choice(_("Variant"), ANY + VARIANTS)
    on_timeout = _choice(_("When time runs out"), ANY + TIMEOUTS, help_text=THIRD_MISS)
    stakes = _choice(_("Rating"), [*ANY, ("rated", _("Rated")), ("unrated", _("Unrated"))])

    def wanted(self) -> tuple[Json, str]:
        """Gives the wishes, and "quick", "slow" or "". A named pace wishes for its very clock.

        A bad filter shows its error, and the others apply.
        """
        wishes = {name: value for name, value in self.cleaned_data.items() if value}
        if stakes := wishes.pop("stakes", None):
            wishes["rated"] = stakes == "rated"
        if pace := paces.offered().get(kind := wishes.pop("pace", "")):
            return wishes | pace.clock, ""
        return wishes, kind
