"""The settings pages for exporting one's data and erasing one's account."""

from django import forms
from django.contrib import auth
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.lib.api.codec import to_json
from kariba_site.users import erasure
from kariba_site.users.export import everything_about
from kariba_site.web.account.common import ProofForm, done, show
from kariba_site.web.forms import posted
from kariba_site.web.pages import FORM, Request, faults_on, page, rate_limited


class ErasureForm(ProofForm):
    sure = forms.BooleanField(label=_("I understand that this cannot be undone"))


@page(FORM, operation="export_me")
def export(request: Request) -> HttpResponse:
    if request.method != "POST":
        return show(request, "export")
    with rate_limited(request):
        everything = to_json(everything_about(request.user))
    headers = {"Content-Disposition": 'attachment; filename="kariba-export.json"'}
    return HttpResponse(everything, "application/json", headers=headers)


@page(FORM, operation="erase_me")
def erase(request: Request) -> HttpResponse:
    form = ErasureForm(request.user, posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            proof = form.cleaned_data
            erasure.confirm_and_erase(request.user, proof["password"], proof.get("code"))
            auth.logout(request)
            return done(request, gettext("Your account is erased. Thank you for playing."), "/")
    return show(request, "erase", "export", form=form)
