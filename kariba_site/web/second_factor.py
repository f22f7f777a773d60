"""Setting up a second factor in a browser."""

from base64 import b64encode
from typing import cast

from allauth.mfa.adapter import get_adapter
from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from accounts import charges, mfa, services
from accounts.errors import Invalid, Refusal
from accounts.models import User
from kariba_site.web.sign_in import PASSED_SECOND_FACTOR, SignInForm


class SetupForm(forms.Form):
    code = forms.CharField(label=_("The code that the app shows"), max_length=64)
    password = SignInForm.base_fields["password"]


@never_cache
@login_required
def second_factor(request: HttpRequest) -> HttpResponse:
    user, wanted = cast(User, request.user), request.GET.get("next", "")
    context = {"next": wanted if url_has_allowed_host_and_scheme(wanted, None) else "/"}
    if mfa.is_on(user):
        return render(request, "web/second_factor.html", context)
    form = SetupForm(request.POST or None)
    if form.is_valid() and (codes := _turn_on(request, user, form)):
        request.session[PASSED_SECOND_FACTOR] = True
        return render(request, "web/second_factor.html", {**context, "codes": codes})
    setup = mfa.begin(user, again=form.is_bound)
    picture = _qr_code(setup.uri)
    return render(request, "web/second_factor.html", {"form": form, "setup": setup, "qr": picture})


def _qr_code(uri: str) -> str:
    """On white: allauth's has no ground, and cannot be scanned from a dark page."""
    svg = get_adapter().build_totp_svg(uri)
    ground = '<rect width="100%" height="100%" fill="white"/>'
    return b64encode(svg.replace("<path", f"{ground}<path", 1).encode()).decode()


def _turn_on(request: HttpRequest, user: User, form: SetupForm) -> list[str]:
    try:
        with charges.paying("begin_mfa", request, user, form.cleaned_data):
            services.confirm_identity(user, form.cleaned_data["password"])
            return mfa.confirm(user, form.cleaned_data["code"])
    except Refusal as refusal:
        form.add_error(
            None, refusal.faults[0].detail if isinstance(refusal, Invalid) else refusal.detail
        )
        return []
