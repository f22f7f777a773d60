"""Signing in with a browser. The checks are the same as the API's."""

from urllib.parse import urlencode

from django.contrib import auth
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from accounts import operations
from accounts.auth import mfa
from accounts.lib.errors import Refusal
from accounts.models import User
from accounts.services.sign_in import CodeRequired, log_in, require_second_factor, who_is_halfway
from kariba_site.oauth.consent import SIGN_IN_AGAIN
from kariba_site.web.forms import Form, code_field, password_field, posted, username_field
from kariba_site.web.pages import FORM, page, rate_limited
from kariba_site.web.room.invitations import after_sign_in

LOG_IN = operations.declared("log_in")
HALFWAY = "halfway"  # a key of the session, between the password and the code


class SignInForm(Form):
    username = username_field(_("Name or email address"), max_length=254)
    password = password_field(_("Password"))
    code = code_field(_("Code"), required=False)  # never shown, but a script may send all at once


class CodeForm(Form):
    code = code_field(_("The code from your app, or a recovery code"))
    code.widget.attrs["autofocus"] = True


def next_url(request: HttpRequest) -> str:
    """The page that the user was going to, if that is on this site."""
    url = request.POST.get("next", request.GET.get("next", ""))
    is_ours = url.isprintable() and url_has_allowed_host_and_scheme(
        url, request.get_host(), require_https=request.is_secure()
    )
    return url if is_ours else ""


@transaction.atomic
def begin_session(request: HttpRequest, user: User) -> None:
    """Signs a browser in, once the user has given all the proof that their account asks for."""
    auth.login(request, user)
    request.session.pop(HALFWAY, None)
    request.session.pop(SIGN_IN_AGAIN, None)
    request.session[mfa.PASSED_SECOND_FACTOR] = mfa.is_on(user)


@page(FORM, operation=LOG_IN, public=True)
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.POST.get("step") == "code":
        return _second_step(request)
    form = SignInForm(posted(request))
    if not form.is_valid():
        return _show(request, form)
    try:
        with rate_limited(request, form.cleaned_data):
            user = log_in(**form.cleaned_data)
    except CodeRequired as required:
        request.session.cycle_key()
        request.session[HALFWAY] = required.halfway
        return _show(request, CodeForm())
    except Refusal as refusal:
        return _refuse(request, form, refusal)
    return _let_in(request, user)


def _second_step(request: HttpRequest) -> HttpResponse:
    if not (user := who_is_halfway(request.session.get(HALFWAY))):
        return _show(request, SignInForm(), _("That took too long. Please sign in again."))
    if not (form := CodeForm(request.POST)).is_valid():
        return _show(request, form)
    try:
        with rate_limited(request, {"username": user.username, **form.cleaned_data}):
            require_second_factor(user, form.cleaned_data["code"])
    except Refusal as refusal:
        return _refuse(request, form, refusal)
    return _let_in(request, user)


def _let_in(request: HttpRequest, user: User) -> HttpResponse:
    begin_session(request, user)
    onward = after_sign_in(request, next_url(request) or "/")
    if user.former_name_key:  # they have yet to learn the name that a moderator gave them
        onward = f"/sanctions?{urlencode({'next': onward})}"
    return HttpResponseRedirect(onward)


def _refuse(request: HttpRequest, form: Form, refusal: Refusal) -> HttpResponse:
    response = _show(request, form, refusal.detail)
    if wait := refusal.extra.get("retry_after"):
        response.status_code, response["Retry-After"] = 429, wait
    return response


def _show(request: HttpRequest, form: Form, refusal: object = "") -> HttpResponse:
    shown = {"form": form, "next": next_url(request), "refusal": refusal}
    return render(request, "web/login.html", shown)
