"""Signing in with a browser. The checks are the same as the API's."""

from typing import Any

from django import forms
from django.contrib import auth
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.generic import FormView

from accounts import operations, services
from accounts.auth import mfa
from accounts.lib.errors import Refusal
from accounts.models import User
from kariba_site.web.forms import Form, password_field
from kariba_site.web.room.joining import after_sign_in

LOG_IN = operations.declared("log_in")


class SignInForm(Form):
    username = forms.CharField(
        label=_("Name or email address"),
        max_length=254,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    password = password_field(_("Password"))
    code = forms.CharField(
        label=_("Code"),
        help_text=_("Type your password once more, along with the code."),
        max_length=64,
        required=False,
        widget=forms.TextInput({"autocomplete": "one-time-code"}),
    )


def next_url(request: HttpRequest) -> str:
    """Where they were going, if that is on this site."""
    url = request.POST.get("next", request.GET.get("next", ""))
    is_ours = url.isprintable() and url_has_allowed_host_and_scheme(
        url, request.get_host(), require_https=request.is_secure()
    )
    return url if is_ours else ""


@transaction.atomic
def begin_session(request: HttpRequest, user: User) -> None:
    """For one who has given all the proof that their account asks for."""
    auth.login(request, user)
    request.session[mfa.PASSED_SECOND_FACTOR] = mfa.is_on(user)


class SignInPage(FormView):  # type: ignore[type-arg]
    form_class = SignInForm
    template_name = "web/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, next=next_url(self.request))

    def form_valid(self, form: SignInForm) -> HttpResponse:
        try:
            with operations.rate_limited(LOG_IN, self.request, None, form.cleaned_data):
                user = services.log_in(**form.cleaned_data)
        except Refusal as refusal:
            return self.refuse(form, refusal)
        begin_session(self.request, user)
        return HttpResponseRedirect(after_sign_in(self.request, next_url(self.request) or "/"))

    def refuse(self, form: SignInForm, refusal: Refusal) -> HttpResponse:
        shown = {"refusal": refusal.detail, "needs_code": refusal.code == "mfa_required"}
        response = self.render_to_response(self.get_context_data(form=form, **shown))
        if wait := refusal.extra.get("retry_after"):
            response.status_code, response["Retry-After"] = 429, wait
        return response
