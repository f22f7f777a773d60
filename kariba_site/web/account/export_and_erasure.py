"""The settings pages for exporting one's data and erasing one's account."""

from uuid import UUID

from django.contrib import auth
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext

from games.notifications import inbox
from kariba_site.users import erasure, export_jobs
from kariba_site.users.export import as_download, pieces
from kariba_site.web.account.common import FinalForm, show
from kariba_site.web.forms import posted
from kariba_site.web.pages import FORM, POST, Request, done, faults_on, page, rate_limited


@page(FORM, operation="export_me")
def export(request: Request) -> HttpResponseBase:
    """Lists the reader's exports. A POST, which 0.1.0's page sends, gets the file at once."""
    if request.method == "POST":
        with rate_limited(request):
            return as_download(pieces(request.user))
    inbox.mark_types_read(request.user, ["export_finished"])
    exports = list(export_jobs.with_progress(request.user))
    making = any(each.status == "making" for each in exports)
    return show(request, "export", exports=exports, making=making)


@page(POST, operation="export_me")
def ask_for_export(request: Request) -> HttpResponse:
    with rate_limited(request):
        export_jobs.ask_for(request.user, request.user)
    return redirect("export")


@page(operation="download_export")
def download_export(request: Request, export_id: UUID) -> HttpResponseBase:
    with rate_limited(request):
        file = export_jobs.read(request.user, export_id)
        return as_download(file, export_jobs.child_in(request.user, export_id))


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
