"""What the pages of settings share."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import resolve, reverse
from django.utils.translation import gettext_lazy as _

from accounts import operations
from accounts.auth import mfa
from accounts.models import User
from games.notifications import origins
from kariba_site.web.forms import Form, code_field, password_field
from kariba_site.web.pages import Request


class Section(NamedTuple):
    route: str
    title: object
    about: object


SECTIONS = (
    Section(
        "my_profile",
        _("Name and language"),
        _("What others call you, your animal and your time zone"),
    ),
    Section("notifications", _("Notifications"), _("What we tell you, where and when")),
    Section("devices", _("Push"), _("A nudge on your phone or computer")),
    Section("vacation", _("Vacation"), _("Stop your clocks while you are away")),
    Section("address", _("Email address"), _("For news of your matches and a forgotten password")),
    Section("password", _("Password"), _("Choose a new one")),
    Section("second_factor", _("Second factor"), _("A code from your phone when you sign in")),
    Section("blocks", _("Blocked players"), _("Those you would rather not meet")),
    Section("webhooks", _("Webhooks"), _("News in Discord, Slack or your own program")),
    Section("tokens", _("Tokens"), _("For your scripts and bots")),
    Section("apps", _("Apps"), _("Those you have let in, and your own")),
    Section("export", _("Your data"), _("Download it, or erase your account")),
)


class ProofForm(Form):
    """Asks for the password, and for a code if the user has a second factor."""

    password = password_field(_("Your password"))
    code = code_field(_("The code from your app, or a recovery code"))

    def __init__(self, user: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not mfa.is_on(user):
            del self.fields["code"]


class FinalForm(ProofForm):
    sure = forms.BooleanField(label=_("I understand that this cannot be undone"))


def _is_for_children(section: Section) -> bool:
    operation = getattr(resolve(reverse(section.route)).func, "operation", "")
    return operation in operations.OPEN_TO_CHILDREN and section.route != "address"


def _childs_sections() -> list[Section]:
    return [
        each._replace(about=_("Download a copy")) if each.route == "export" else each
        for each in SECTIONS
        if _is_for_children(each)
    ]


def show(request: Request, template: str, section: str = "", **context: object) -> HttpResponse:
    """Renders a settings page. `section` is its place in the menu, if not the template's name."""
    sections = _childs_sections() if request.user.is_child else SECTIONS
    frame = {"sections": sections, "section": section or template}
    return render(request, f"web/account/{template}.html", frame | context)


def warn_of_unknown_origins(request: Request) -> None:
    """Says on the next page that shutting an app out may not have ended all that it hears."""
    counts = origins.count_unknown(request.user)
    warnings = {
        "webhooks": _(
            "You have webhooks of unknown origin, which still get your notifications. "
            "Check them under Settings, Webhooks."
        ),
        "push_subscriptions": _(
            "You have push devices of unknown origin, which still get your notifications. "
            "Check them under Settings, Push."
        ),
    }
    for kind, warning in warnings.items():
        if counts[kind]:
            messages.warning(request, str(warning))
