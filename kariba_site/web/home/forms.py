"""The forms for a new match and for the lobby's filters."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from games.bots.levels import LEVELS
from games.engine import settings as limits
from games.engine.payloads import Json
from games.services.creation import usual_turn
from kariba_site.web.forms import Form
from kariba_site.web.templatetags.kariba import DAY, HOUR, LEVEL_NAMES, MINUTE, turn_length

TURNS = (2 * MINUTE, 10 * MINUTE, HOUR, 12 * HOUR, DAY, 2 * DAY, 3 * DAY, 7 * DAY, 30 * DAY)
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
    return [(each, turn_length(each)) for each in sorted(allowed)]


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


class NewMatchForm(Form):
    invite = forms.CharField(
        label=_("Invite by name"),
        help_text=_("Put commas between names. Or leave it empty, and share a link."),
        max_length=200,
        required=False,
        widget=forms.TextInput({"autocapitalize": "none", "dir": "auto"}),
    )
    players = _choice(_("Players"), PLAYERS, DEFAULTS.players, int)
    games = _choice(_("Games"), GAMES, DEFAULTS.games, int)
    variant = _choice(_("Variant"), VARIANTS, DEFAULTS.variant)
    level = _choice(_("Bot level"), BOT_LEVELS, "normal")
    turn_seconds = _choice(_("Time for a turn"), _turns, usual_turn, int)
    on_timeout = _choice(
        _("When time runs out"), TIMEOUTS, DEFAULTS.on_timeout, help_text=THIRD_MISS
    )
    i_start = forms.BooleanField(label=_("I move first"), required=False)
    public = forms.BooleanField(label=_("Public: anyone may join or watch"), required=False)
    rated = forms.BooleanField(label=_("Rated"), required=False)

    def wishes(self) -> Json:
        names = ("players", "games", "variant", "turn_seconds", "on_timeout", "rated")
        chosen = {name: value for name in names if (value := self.cleaned_data[name]) != ""}
        return {"turn_seconds": usual_turn()} | chosen

    def settings(self) -> limits.Settings:
        return limits.Settings(
            first_seat=0 if self.cleaned_data["i_start"] else None,
            visibility="public" if self.cleaned_data["public"] else "private",
            **self.wishes(),
        )


class LobbyFilter(Form):
    players = _choice(_("Players"), ANY + PLAYERS, kind=int)
    games = _choice(_("Games"), ANY + GAMES, kind=int)
    variant = _choice(_("Variant"), ANY + VARIANTS)
    on_timeout = _choice(_("When time runs out"), ANY + TIMEOUTS, help_text=THIRD_MISS)
    pace = _choice(
        _("Time for a turn"),
        [*ANY, ("quick", _("Under 12 hours")), ("slow", _("12 hours or more"))],
    )
    stakes = _choice(_("Rating"), [*ANY, ("rated", _("Rated")), ("unrated", _("Unrated"))])

    def wanted(self) -> tuple[Json, str]:
        """Gives the wishes and the pace. A bad filter shows its error, and the others apply."""
        wishes = {name: value for name, value in self.cleaned_data.items() if value}
        if stakes := wishes.pop("stakes", None):
            wishes["rated"] = stakes == "rated"
        return wishes, wishes.pop("pace", "")
