"""The settings pages for exporting one's data and erasing one's account."""

from django.contrib import auth
from django.http import HttpResponse
from django.utils.translation import gettext

from accounts.lib.api.codec import to_json
from kariba_site.users import erasure
from kariba_site.users.export import AS_A_FILE, everything_about
from kariba_site.web.account.common import FinalForm, show
from kariba_site.web.forms import posted
from kariba_site.web.pages import FORM, Request, done, faults_on, page, rate_limited


@page(FORM, operation="export_me")
def export(request: Request) -> HttpResponse:
    if request.method != "POST":
        return show(request, "export")
    with rate_limited(request):
        everything = to_json(everything_about(request.user))
    return HttpResponse(everything, "application/json", headers=AS_A_FILE)


@page(FORM, operation="erase_me")
def erase(request: Request) -> HttpResponse:
    form = FinalForm(request.user, posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request, form.cleaned_data):
            proof = form.cleaned_data
            erasure.confirm_and_erase(request.user, proof["password"], proof.get("code"))
            auth.logout(request)
            return done(request, gettext("Your account is erased. Thank you for playing."), "/")
    return show(request, "erase", "export", form=form)
