"""The settings pages for vacations and for blocked players."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.lib.errors import Refusal
from accounts.vacation import FARTHEST_START, FULL_BANK
from games.clocks import vacation
from games.engine.payloads import Json
from games.services import blocking
from kariba_site.web.account.common import show
from kariba_site.web.forms import Form, posted
from kariba_site.web.pages import FORM, POST, Request, done, faults_on, in_words, page, rate_limited


def _day_field(label: Any, **options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, widget=widget, **options)


class VacationForm(Form):
    """Asks for whole days in the user's zone. One who is away can change only the last."""

    first_day = _day_field(_("First day away"))
    ends_at = _day_field(  # named as the service's errors name it
        _("Last day away"),
        help_text=_("Leave it empty to stay away until you come back, or your days run out."),
        required=False,
    )

    def __init__(self, state: Json, *args: Any) -> None:
        self.today = timezone.localdate()
        starts_at, ends_at = state["starts_at"], state["ends_at"]
        initial = {"first_day": timezone.localdate(starts_at)}
        if ends_at and timezone.localtime(ends_at).time() == time.min:
            initial["ends_at"] = timezone.localdate(ends_at) - timedelta(days=1)
        super().__init__(*args, initial=initial)
        # Two days short, so that the day's start is within the limit in any time zone.
        latest = self.today + FARTHEST_START - timedelta(days=2)
        self.fields["first_day"].widget.attrs |= {"min": str(self.today), "max": str(latest)}
        self.fields["ends_at"].widget.attrs |= {"min": str(self.today)}
        if state["active"]:
            del self.fields["first_day"]
            self.fields["ends_at"].required, self.fields["ends_at"].help_text = True, ""

    def span(self) -> tuple[datetime | None, datetime | None]:
        """Gives the start, or None for now, and the end, or None for when the bank is empty."""
        first, last = self.cleaned_data.get("first_day", self.today), self.cleaned_data["ends_at"]
        day_after = last and min(last, date.max - timedelta(days=1)) + timedelta(days=1)
        return None if first == self.today else _midnight(first), last and _midnight(day_after)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_current_timezone())


class BlockForm(Form):
    username = forms.CharField(
        label=_("The player's name"),
        max_length=150,
        widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "off"}),
    )


@page(FORM, operation="start_vacation")
def plan_vacation(request: Request) -> HttpResponse:
    state = vacation.vacation_view(request.user)
    form = VacationForm(state, posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            vacation.start(request.user, *form.span())
            return done(request, gettext("Have a good rest!"), "vacation")
    days = timedelta(seconds=state["remaining_seconds"]).days
    return show(request, "vacation", form=form, vacation=state, days=days, most=FULL_BANK.days)


@page(POST, operation="end_vacation")
def end_vacation(request: Request) -> HttpResponse:
    vacation.end(request.user)
    onward = "home" if request.POST.get("next") == "/" else "vacation"
    return done(request, gettext("Your clocks run as usual."), onward)


@page(FORM, operation="block_user")
def blocks(request: Request) -> HttpResponse:
    form = BlockForm(posted(request))
    if form.is_valid():
        try:
            blocking.block(request.user, form.cleaned_data["username"])
            return done(request, gettext("The player is blocked."), "blocks")
        except Refusal as refusal:  # one for an unknown name says so, which `in_words` would not
            is_unknown = refusal.code == "not_found"
            form.add_error("username", refusal.detail if is_unknown else in_words(refusal))
    return show(request, "blocks", form=form, blocks=blocking.made_by(request.user))


@page(POST, operation="unblock_user")
def unblock(request: Request) -> HttpResponse:
    blocking.unblock(request.user, request.POST.get("username", ""))
    return done(request, gettext("The block is lifted."), "blocks")
