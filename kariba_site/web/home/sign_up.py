"""Opening an account, and getting back into one whose password is forgotten."""

from contextlib import suppress
from datetime import timedelta

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _

from accounts.lib.errors import Refusal
from accounts.models import User
from accounts.services import password_reset, profile
from accounts.services.sign_in import log_in
from kariba_site.users import registration
from kariba_site.web.forms import (
    Form,
    email_field,
    password_field,
    posted,
    username_field,
)
from kariba_site.web.home.new_match import FIRST_MATCH, first_match
from kariba_site.web.pages import FORM, faults_on, page, rate_limited
from kariba_site.web.room.invitations import after_sign_in, code_in
from kariba_site.web.sign_in import LOG_IN, begin_session, next_url

DOUBLE_TAP = timedelta(minutes=1)


class SignUpForm(Form):
    username = username_field(_("Name"), help_text=_("Other players will see it."))
    password = password_field(_("Password"), new=True, help_text=_("A few words make a good one."))
    email = email_field(
        _("Email address (optional)"),
        help_text=_("To hear when it is your turn, and to get back in if you forget."),
        required=False,
    )
    code = forms.CharField(label=_("Invitation code"), max_length=64)


class ForgottenForm(Form):
    email = email_field(_("Email address"))


@page(FORM, operation="register", public=True)
def sign_up(request: HttpRequest) -> HttpResponse:
    onward = next_url(request)
    if request.user.is_authenticated:
        return HttpResponseRedirect(onward or "/")
    form = SignUpForm(posted(request))
    link_code = code_in(onward)
    if link_code or settings.REGISTRATION != "invite":
        del form.fields["code"]
    if form.is_valid() and (
        user := _just_made(request, form) or _register(request, form, link_code)
    ):
        begin_session(request, user)
        return HttpResponseRedirect(_first_stop(request, user, onward))
    context = {"form": form, "next": onward, "closed": settings.REGISTRATION == "closed"}
    return render(request, "web/home/sign_up.html", context)


def _register(request: HttpRequest, form: SignUpForm, link_code: str) -> User | None:
    form.cleaned_data.setdefault("code", link_code)
    with faults_on(form), rate_limited(request, form.cleaned_data):
        user = registration.register(**form.cleaned_data)
        profile.update(user, language=translation.get_language())
        with suppress(Refusal):  # the browser's guess, which may be missing or unknown here
            profile.update(user, time_zone=request.POST.get("time_zone", ""))
        return user
    return None


def _just_made(request: HttpRequest, form: SignUpForm) -> User | None:
    """After a double tap, the browser has dropped the answer that signed them in."""
    given = {name: form.cleaned_data[name] for name in ("username", "password")}
    user = User.objects.named(given["username"])
    if user and timezone.now() - user.joined_at < DOUBLE_TAP:
        with suppress(Refusal), rate_limited(request, given, LOG_IN):
            return log_in(**given)
    return None


def _first_stop(request: HttpRequest, user: User, onward: str) -> str:
    if onward == FIRST_MATCH:
        return f"/matches/{first_match(user, request.POST.get('entropy', ''))}"
    return after_sign_in(request, onward or "/")


@page(FORM, operation="request_password_reset", public=True)
def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            password_reset.request_link(form.cleaned_data["email"])
    context = {"form": form, "sent": form.is_valid(), "next": next_url(request)}
    return render(request, "web/home/forgotten.html", context)
