"""The form for a new tournament: a name and a length, and options that all have a default."""

from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from games.engine.payloads import Json
from games.engine.settings import Settings
from games.tournaments import models
from games.tournaments.lengths import ROUND_SECONDS
from games.tournaments.models import ROUND_ROBIN, SWISS
from kariba_site.web.forms import Form
from kariba_site.web.home.forms import GAMES, PLAYERS, VARIANTS

LENGTHS = {
    "evening": _("An evening"),
    "weekend": _("Two days"),
    "week": _("A week"),
    "fortnight": _("Two weeks"),
    "month": _("A month"),
    "three_months": _("Three months"),
}
FORMATS = [
    (ROUND_ROBIN, _("Round robin: everyone plays everyone, all at once. Up to 20 players.")),
    (SWISS, _("Swiss: one match in each round, and the length is a round's. Up to 500 players.")),
]
ROUNDS = [(each, each) for each in range(1, models.MAX_ROUNDS + 1)]


def _option(label: Any, choices: Any, default: Any, **options: Any) -> forms.Field:
    chosen = {"initial": default, "empty_value": default, "coerce": type(default)}
    return forms.TypedChoiceField(label=label, choices=choices, required=False, **chosen, **options)


class ScheduleForm(Form):
    """What decides how long a tournament lasts."""

    round_seconds = forms.TypedChoiceField(
        label=_("How long?"),
        choices=[(ROUND_SECONDS[key], label) for key, label in LENGTHS.items()],
        coerce=int,
        initial=ROUND_SECONDS["month"],
        widget=forms.RadioSelect,
    )
    format = _option(_("Format"), FORMATS, ROUND_ROBIN, widget=forms.RadioSelect)
    rounds = _option(_("Rounds"), ROUNDS, models.USUAL_ROUNDS)
    players = _option(_("Players at a table"), PLAYERS, 2)
    games = _option(_("Games in a match"), GAMES, 1)
    variant = _option(_("Variant"), VARIANTS, "standard")
    rated = forms.BooleanField(label=_("Rated"), required=False)

    def schedule(self) -> Json:
        """Gives arguments for `creation.create`. A round robin ignores the fields of a Swiss."""
        given = self.cleaned_data
        is_swiss = given["format"] == SWISS
        match = Settings(
            players=given["players"] if is_swiss else 2,
            visibility="public" if given.get("public") else "private",
            **{name: given[name] for name in ("games", "variant", "rated")},
        )
        asked = {name: given[name] for name in ("format", "round_seconds")}
        return {**asked, "match": match, "rounds": given["rounds"] if is_swiss else 1}


class TournamentForm(ScheduleForm):
    name = forms.CharField(
        label=_("The tournament's name"),
        widget=forms.TextInput({"dir": "auto", "maxlength": models.MAX_NAME_LENGTH}),
    )
    starts_at = forms.DateTimeField(
        label=_("Start by itself at"),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
    )
    repeat = forms.BooleanField(
        label=_("A league: a new season starts a week after each one ends"), required=False
    )
    public = forms.BooleanField(label=_("Public: anyone may join or watch"), required=False)
    bots = forms.BooleanField(label=_("Bots' accounts may join"), required=False)

    def __init__(self, *args: Any, in_a_club: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        words = _("Your time zone is %(zone)s. Leave it empty to start the tournament yourself.")
        self.fields["starts_at"].help_text = words % {"zone": timezone.get_current_timezone_name()}
        if in_a_club:
            del self.fields["public"]

    def ticks(self) -> list[forms.BoundField]:
        return [self[name] for name in ("repeat", "public", "rated", "bots") if name in self.fields]

    def has_faulty_option(self) -> bool:
        return bool(self.errors.keys() - {"name", "round_seconds", "__all__"})

    def arguments(self) -> Json:
        given = self.cleaned_data
        plain = {name: given[name] for name in ("name", "starts_at", "repeat", "bots")}
        visibility = "public" if given.get("public") else "private"
        return {**self.schedule(), **plain, "visibility": visibility}
