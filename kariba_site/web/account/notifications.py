"""What one is told, where and when, and the devices that get pushes."""

from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts import preferences
from accounts.lib.api.codec import from_json
from accounts.lib.errors import invalid
from accounts.models import User
from games.engine.payloads import Json
from games.notifications import origins, outbox, subscriptions, vapid
from games.notifications.models import ABOUT_A_CHILD
from kariba_site.web.account.common import show
from kariba_site.web.forms import Form, posted
from kariba_site.web.pages import FORM, POST, Request, done, faults_on, page, rate_limited

TYPE_NAMES = {
    "your_turn": _("It is my turn"),
    "deadline_near": _("My time is running out"),
    "invited": _("I am invited to a match"),
    "friend_request": _("Someone wants to be my friend"),
    "friend_added": _("I have a new friend"),
    "time_given": _("I am given more time"),
    "deadline_moved": _("My deadline is brought forward"),
    "invitation_declined": _("My invitation is declined"),
    "player_left": _("Someone leaves my match before the start"),
    "removed": _("A host takes my seat back"),
    "abort_offered": _("Someone offers to call a match off"),
    "abort_declined": _("An offer to call a match off fails"),
    "message": _("Someone writes in a match's chat"),
    "match_started": _("A match starts"),
    "stand_in_moved": _("A stand-in moves for me"),
    "timed_out": _("My time has run out"),
    "match_finished": _("A match ends"),
    "club_admitted": _("My guardian puts me in a club"),
    "club_appointed": _("I become an organiser of a club"),
    "club_dismissed": _("I stop being an organiser"),
    "club_removed": _("I am removed from a club"),
    "club_notice": _("A club pins a notice"),
    "club_renamed": _("A moderator renames my club"),
    "club_closed": _("A club closes"),
    "child_deadline_near": _("My child's time is running out"),
    "child_friend_request": _("Someone asks to be my child's friend"),
    "child_sanctioned": _("A moderator sanctions my child"),
    "child_sanction_lifted": _("My child's sanction is lifted"),
    "tournament_opened": _("My club has a new tournament"),
    "tournament_invited": _("A league opens its next season"),
    "tournament_started": _("A tournament starts"),
    "tournament_round": _("A tournament's next round begins"),
    "tournament_finished": _("A tournament ends"),
    "tournament_cancelled": _("A tournament is cancelled"),
    "tournament_removed": _("I am removed from a tournament"),
    "tournament_renamed": _("A moderator renames my tournament"),
    "webhook_disabled": _("A webhook is switched off"),
    "webhooks_to_check": _("A webhook or device is of unknown origin"),
    "export_finished": _("A file of data that I asked for is ready"),
    "sanctioned": _("A moderator sanctions me"),
    "sanction_lifted": _("A sanction is lifted"),
    "report_closed": _("My report is dealt with"),
    "appeal_closed": _("My appeal is answered"),
    "cases_waiting": _("A report or an appeal waits for a moderator"),
}
NEVER_TO_A_CHILD = (
    *("friend_request", "club_appointed", "club_dismissed", "club_renamed"),
    *("webhook_disabled", *ABOUT_A_CHILD),
)
CHANNEL_NAMES = {"email": _("Email"), "push": _("Push"), "webhook": _("Webhook")}
# A subscription tells nothing of its device but whose push service it uses.
BROWSERS = {
    "googleapis.com": "Chrome",
    "mozilla.com": "Firefox",
    "apple.com": "Safari",
    "windows.com": "Edge",
}


def _time_field(label: Any) -> forms.TimeField:
    widget = forms.TimeInput({"type": "time"}, "%H:%M")
    return forms.TimeField(label=label, required=False, widget=widget)


class PreferencesForm(Form):
    quiet = forms.BooleanField(label=_("Keep quiet hours"), required=False)
    start = _time_field(_("From"))
    end = _time_field(_("Until"))
    digest = forms.BooleanField(label=_("Gather my mail into one a day"), required=False)
    at = _time_field(_("Send it at"))

    def __init__(self, user: User, *args: Any) -> None:
        self.stored = preferences.of(user)
        self.channels = {"push": CHANNEL_NAMES["push"]} if user.is_child else CHANNEL_NAMES
        if not user.children.exists():
            left_out = NEVER_TO_A_CHILD if user.is_child else ABOUT_A_CHILD
            kinds = self.stored["channels"].items()
            self.stored["channels"] = {k: v for k, v in kinds if k not in left_out}
        quiet, digest = self.stored["quiet_hours"], self.stored["digest"]
        times = {"start": "22:00", "end": "08:00", "at": "18:00"} | (quiet or {}) | (digest or {})
        super().__init__(*args, initial={"quiet": bool(quiet), "digest": bool(digest), **times})
        for kind, channels in self.stored["channels"].items():
            for channel, wanted in channels.items():
                named = {"aria-labelledby": f"type-{kind} channel-{channel}"}
                self.fields[f"{kind}.{channel}"] = forms.BooleanField(
                    required=False, initial=wanted, widget=forms.CheckboxInput(named)
                )

    def rows(self) -> list[tuple[str, object, list[forms.BoundField]]]:
        return [
            (kind, TYPE_NAMES[kind], [self[f"{kind}.{channel}"] for channel in self.channels])
            for kind in self.stored["channels"]
        ]

    def changes(self) -> Json:
        return {
            "channels": {kind: self._switched(kind) for kind in self.stored["channels"]},
            "quiet_hours": self._times("start", "end") if self.cleaned_data["quiet"] else None,
            "digest": self._times("at") if self.cleaned_data["digest"] else None,
        }

    def _switched(self, kind: str) -> Json:
        """Gives only the channels that were changed, so that the rest go on following defaults."""
        ticked = {channel: self.cleaned_data[f"{kind}.{channel}"] for channel in self.channels}
        return dict(ticked.items() - self.stored["channels"][kind].items())

    def _times(self, *names: str) -> Json:
        return {name: str(self.cleaned_data[name] or "")[:5] for name in names}  # HH:MM


@page(FORM, operation="change_preferences")
def notifications(request: Request) -> HttpResponse:
    form = PreferencesForm(request.user, posted(request))
    if form.is_valid():
        with faults_on(form):
            outbox.change_preferences(request.user, form.changes())
            return done(request, gettext("Saved."), "notifications")
    return show(request, "notifications", form=form, channels=form.channels)


@page(operation="list_push_subscriptions")
def devices(request: Request) -> HttpResponse:
    rows = subscriptions.of(request.user).reverse()
    named = [(row, _browser_of(row.endpoint), origins.of(row)) for row in rows]
    return show(request, "devices", devices=named, key=vapid.public_key())


@page(POST, operation="create_push_subscription")
def add_device(request: Request) -> HttpResponse:
    match from_json(request.POST.get("subscription", "").encode()):
        case {"endpoint": str(endpoint), "keys": {"p256dh": str(p256dh), "auth": str(auth)}}:
            with rate_limited(request):
                subscriptions.subscribe(request.user, endpoint, p256dh, auth)
            return done(request, gettext("This device now gets pushes."), "devices")
    raise invalid("subscription", "invalid", gettext("This page is out of date. Please try again."))


@page(POST, operation="delete_push_subscription")
def remove_device(request: Request, device_id: UUID) -> HttpResponse:
    subscriptions.unsubscribe(request.user, device_id)
    return done(request, gettext("That device gets no more pushes."), "devices")


def _browser_of(endpoint: str) -> str:
    host = urlsplit(endpoint).hostname or ""
    return BROWSERS.get(".".join(host.split(".")[-2:]), host)
