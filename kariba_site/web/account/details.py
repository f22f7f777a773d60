"""The settings pages for name, language, time zone, email address and password."""

from django import forms
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.utils import translation
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts import children
from accounts.emails import addresses
from accounts.services import password_change
from accounts.services.profile import time_zones
from games.engine.cards import ANIMALS
from kariba_site.users import profile
from kariba_site.web.account.common import ProofForm, show, warn_of_unknown_origins
from kariba_site.web.forms import (
    Form,
    email_field,
    password_field,
    posted,
    username_field,
)
from kariba_site.web.pages import FORM, POST, Request, done, faults_on, page, rate_limited
from kariba_site.web.templatetags.kariba import animal_name, face


def _languages() -> list[tuple[str, str]]:
    about = (translation.get_language_info(code) for code, _name in settings.LANGUAGES)
    return [(each["code"], each["name_local"].capitalize()) for each in about]


def _animals() -> list[tuple[int, str]]:
    label = '{}<span class="unseen">{}</span>'
    return [(each, format_html(label, face(each), animal_name(each))) for each in map(int, ANIMALS)]


def _zones() -> list[tuple[str, list[tuple[str, str]]]]:
    """Groups the zones by region, since their whole names are wider than a phone."""
    regions: dict[str, list[tuple[str, str]]] = {}
    for name in sorted(time_zones()):
        region, _slash, place = name.partition("/")
        choice = name, (place or name).replace("_", " ")
        regions.setdefault(region if place else "", []).append(choice)
    return sorted(regions.items())


class ProfileForm(Form):
    username = username_field(
        _("Name"), help_text=_("A name that you give up is kept from others for 90 days.")
    )
    animal = forms.TypedChoiceField(
        label=_("Your animal"),
        choices=_animals,
        coerce=int,
        required=False,
        empty_value=None,
        widget=forms.RadioSelect({"class": "animals"}),
    )
    language = forms.ChoiceField(label=_("Language"), choices=_languages)
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=_zones)


class AddressForm(ProofForm):
    email = email_field(
        _("Email address"),
        help_text=_("Other players never see it. Leave it empty to remove it."),
        required=False,
    )
    field_order = ["email"]


class PasswordForm(ProofForm):
    new_password = password_field(_("New password"), new=True)
    field_order = ["password", "new_password"]


@page(operation="get_me")
def overview(request: Request) -> HttpResponse:
    return show(request, "overview")


@page(FORM, operation="change_me")
def my_profile(request: Request) -> HttpResponse:
    user = request.user
    now = {"username": user.username, "animal": user.animal, "time_zone": user.time_zone}
    language = user.language or translation.get_language()
    form = ProfileForm(posted(request), initial={**now, "language": language})
    if form.is_valid():
        changes = {name: new for name, new in form.cleaned_data.items() if new != now.get(name)}
        with faults_on(form), rate_limited(request, form.cleaned_data):
            profile.update(user, **changes)
            with translation.override(user.language):
                return done(request, gettext("Saved."), "my_profile")
        user.refresh_from_db()  # it still bears the name that was refused
    return show(request, "my_profile", form=form)


@page(FORM, operation="change_me")
def address(request: Request) -> HttpResponse:
    children.require_not_child(request.user)
    user = request.user
    form = AddressForm(user, posted(request), initial={"email": user.email})
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            profile.update(user, **form.cleaned_data)
            return done(request, gettext("Saved."), "address")
    return show(request, "address", form=form, verification=addresses.last_verification_mail(user))


@page(POST, operation="resend_verification")
def resend(request: Request) -> HttpResponse:
    with rate_limited(request):
        addresses.resend(request.user)
    return done(request, gettext("The mail is on its way."), "address")


@page(FORM, operation="change_password")
def password(request: Request) -> HttpResponse:
    form = PasswordForm(request.user, posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            password_change.change_password(request.user, **form.cleaned_data)
            update_session_auth_hash(request, request.user)
            warn_of_unknown_origins(request)
            return done(request, gettext("Your password is changed."), "settings")
    return show(request, "password", form=form)
