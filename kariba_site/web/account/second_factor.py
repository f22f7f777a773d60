"""Setting up a second factor in a browser, renewing its recovery codes, and giving it up."""

from base64 import b64encode

from allauth.mfa.adapter import get_adapter
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts import operations
from accounts.auth import mfa
from accounts.services.second_factor import replace_recovery_codes, turn_off, turn_on
from kariba_site.web.account.common import ProofForm, show
from kariba_site.web.forms import Form, code_field, posted
from kariba_site.web.pages import FORM, Request, done, faults_on, page, rate_limited
from kariba_site.web.sign_in import next_url

TURN_OFF = operations.declared("turn_off_mfa")


class SetupForm(Form):
    code = code_field(_("The code that the app shows"), inputmode="numeric")
    password = ProofForm.base_fields["password"]


@page(FORM, operation="begin_mfa")
def second_factor(request: Request) -> HttpResponse:
    user = request.user
    if mfa.is_on(user):
        return _show_on(request, ProofForm(user))
    form = SetupForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            codes = turn_on(user, **form.cleaned_data)
            request.session[mfa.PASSED_SECOND_FACTOR] = True
            return _show_codes(request, codes)
    setup = mfa.begin(user, again=True)  # a phone may reload the page while its app is in front
    return show(request, "second_factor", form=form, setup=setup, qr=_qr_code(setup.uri))


@page(FORM, operation="replace_recovery_codes")
def change(request: Request) -> HttpResponse:
    user, off = request.user, "off" in request.POST
    if request.method != "POST" or not mfa.is_on(user):
        return redirect("second_factor")
    if (form := ProofForm(user, request.POST)).is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data, TURN_OFF if off else ""):
            if not off:
                return _show_codes(request, replace_recovery_codes(user, **form.cleaned_data))
            turn_off(user, **form.cleaned_data)
            return done(request, gettext("Your second factor is off."), "settings")
    return _show_on(request, form)


def _show_on(request: Request, form: ProofForm) -> HttpResponse:
    return show(request, "second_factor", form=form, left=mfa.recovery_codes_left(request.user))


def _show_codes(request: Request, codes: list[str]) -> HttpResponse:
    return show(request, "second_factor", codes=codes, next=next_url(request) or "/settings")


def _qr_code(uri: str) -> str:
    """Draws a QR code on white. allauth's has no ground, and cannot be scanned on a dark page."""
    svg = get_adapter().build_totp_svg(uri)
    ground = '<rect width="100%" height="100%" fill="white"/>'
    return b64encode(svg.replace("<path", f"{ground}<path", 1).encode()).decode()
