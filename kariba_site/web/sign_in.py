"""Signing in with a browser. The checks are the same as the API's."""

from typing import Any

from django import forms
from django.contrib import auth
from django.contrib.auth.views import RedirectURLMixin
from django.db import transaction
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _
from django.views.generic import FormView

from accounts import charges, mfa, passwords, services
from accounts.errors import Refusal

PASSED_SECOND_FACTOR = "passed_second_factor"  # a key of the session


class SignInForm(forms.Form):
    username = forms.CharField(
        label=_("Name or email address"),
        max_length=254,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    password = forms.CharField(
        label=_("Password"),
        max_length=passwords.MAX_LENGTH,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    code = forms.CharField(
        label=_("Code, if you use a second factor"),
        max_length=64,
        required=False,
        widget=forms.TextInput({"autocomplete": "one-time-code"}),
    )


class SignInPage(RedirectURLMixin, FormView):  # type: ignore[type-arg]
    form_class = SignInForm
    template_name = "web/login.html"
    next_page = "/"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, next=self.get_redirect_url())

    def form_valid(self, form: SignInForm) -> HttpResponse:
        try:
            with charges.paying("log_in", self.request, None, form.cleaned_data):
                user = services.log_in(**form.cleaned_data)
        except Refusal as refusal:
            return self.refuse(form, refusal)
        with transaction.atomic():
            auth.login(self.request, user)
            self.request.session[PASSED_SECOND_FACTOR] = mfa.is_on(user)
            self.request.session.clear_expired()
        return super().form_valid(form)

    def refuse(self, form: SignInForm, refusal: Refusal) -> HttpResponse:
        response = self.render_to_response(self.get_context_data(form=form, refusal=refusal.detail))
        if wait := refusal.extra.get("retry_after"):
            response.status_code, response["Retry-After"] = 429, wait
        return response
