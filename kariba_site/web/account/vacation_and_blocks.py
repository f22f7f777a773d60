"""The settings pages for vacations and for blocked players."""

from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.lib.errors import Refusal
from accounts.vacation import FARTHEST_START, FULL_BANK
from games.clocks import vacation
from games.services import blocking
from kariba_site.web.account.common import done, show
from kariba_site.web.forms import Form, posted
from kariba_site.web.pages import FORM, POST, Request, faults_on, in_words, page, rate_limited


class VacationForm(Form):
    first_day = forms.DateField(
        label=_("First day away"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )

    def __init__(self, today: date, *args: Any) -> None:
        super().__init__(*args, initial={"first_day": today})
        # Two days short, so that the day's start is within the limit in any time zone.
        latest = today + FARTHEST_START - timedelta(days=2)
        self.fields["first_day"].widget.attrs |= {"min": str(today), "max": str(latest)}


class BlockForm(Form):
    username = forms.CharField(
        label=_("The player's name"),
        max_length=150,
        widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "off"}),
    )


@page(FORM, operation="start_vacation")
def plan_vacation(request: Request) -> HttpResponse:
    zone = ZoneInfo(request.user.time_zone)
    form = VacationForm(today := timezone.localdate(timezone=zone), posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            midnight = datetime.combine(form.cleaned_data["first_day"], time.min, zone)
            vacation.start(request.user, None if midnight.date() == today else midnight)
            return done(request, gettext("Have a good rest!"), "vacation")
    state = vacation.vacation_view(request.user)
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
