"""Signing in with a browser. The checks are the same as the API's."""

from typing import Any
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
from accounts.services.sign_in import log_in
from kariba_site.web.forms import Form, code_field, password_field, posted, username_field
from kariba_site.web.pages import FORM, page, rate_limited
from kariba_site.web.room.invitations import after_sign_in

LOG_IN = operations.declared("log_in")


class SignInForm(Form):
    username = username_field(_("Name or email address"), max_length=254)
    password = password_field(_("Password"))
    code = code_field(
        _("Code"), help_text=_("Type your password once more, along with the code."), required=False
    )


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
    request.session[mfa.PASSED_SECOND_FACTOR] = mfa.is_on(user)


@page(FORM, operation=LOG_IN, public=True)
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(posted(request))
    context: dict[str, Any] = {"form": form, "next": next_url(request)}
    wait = None
    if form.is_valid():
        try:
            with rate_limited(request, form.cleaned_data):
                user = log_in(**form.cleaned_data)
            begin_session(request, user)
            onward = after_sign_in(request, context["next"] or "/")
            if user.former_name_key:  # they have yet to learn the name that a moderator gave them
                onward = f"/sanctions?{urlencode({'next': onward})}"
            return HttpResponseRedirect(onward)
        except Refusal as refusal:
            context |= {"refusal": refusal.detail, "needs_code": refusal.code == "mfa_required"}
            wait = refusal.extra.get("retry_after")
    response = render(request, "web/login.html", context)
    if wait:
        response.status_code, response["Retry-After"] = 429, wait
    return response
