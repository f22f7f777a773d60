"""An organiser's tools: the club's texts and code, its members and bars, and closing it."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from games.clubs import selectors, services
from games.engine.payloads import Json
from kariba_site.web import pages
from kariba_site.web.clubs.club_page import PEOPLE_ON_A_PAGE, about
from kariba_site.web.clubs.forms import ClubForm, NoticeForm
from kariba_site.web.forms import posted
from kariba_site.web.home.lists import page_of
from kariba_site.web.pages import FORM, POST, Request, View, back, faults_on, page, rate_limited


def _as_organiser(user: User, club_id: UUID) -> Json:
    selectors.require_organiser(user, club_id)
    return about(user, club_id)


@page(FORM, operation="change_club")
def manage(request: Request, club_id: UUID) -> HttpResponse:
    shown = _as_organiser(request.user, club_id)
    form = ClubForm(posted(request), initial=shown["club"])
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            services.change(request.user, club_id, **form.cleaned_data)
            return pages.done(request, _("Saved."), "club", club_id)
    if form.errors:  # the form may be off a phone's screen
        messages.error(request, _("The club was not changed. See below."))
    forms = {"form": form, "notice_form": NoticeForm(initial=shown["club"])}
    return render(request, "web/clubs/manage.html", shown | forms)


@page(POST, operation="change_club")
def pin_notice(request: Request, club_id: UUID) -> HttpResponse:
    with rate_limited(request):
        services.change(request.user, club_id, notice=request.POST.get("notice", ""))
    return redirect("club", club_id)


@page(POST, operation="replace_club_code")
def replace_code(request: Request, club_id: UUID) -> HttpResponse:
    with rate_limited(request):
        services.replace_code(request.user, club_id)
    words = _("Here is a new link and code. The old ones no longer work.")
    return pages.done(request, words, "manage_club", club_id)


@page(operation="list_club_bars")
def bars(request: Request, club_id: UUID) -> HttpResponse:
    shown = _as_organiser(request.user, club_id)
    found = page_of(request, selectors.bars(request.user, club_id), PEOPLE_ON_A_PAGE)
    return render(request, "web/clubs/bars.html", shown | {"page": found})


@page(FORM, operation="close_club")
def close(request: Request, club_id: UUID) -> HttpResponse:
    if request.method != "POST":
        return render(request, "web/clubs/close.html", _as_organiser(request.user, club_id))
    with rate_limited(request):
        services.close(request.user, club_id)
    return pages.done(request, _("The club is closed."), "clubs")


def _on_a_person(operation: str, service: Callable[[User, UUID, str], None], done: Promise) -> View:
    """Makes the view of a button that does something to the person whom its form names."""

    @page(POST, operation=operation)
    def act(request: Request, club_id: UUID) -> HttpResponse:
        name = request.POST.get("username", "").strip()
        with rate_limited(request):
            service(request.user, club_id, name)
        messages.success(request, str(done) % {"name": name})
        return back(request, f"/clubs/{club_id}/members")

    return act


remove = _on_a_person("remove_club_member", services.remove, _("%(name)s is out of the club."))
bar = _on_a_person("bar_from_club", services.bar, _("%(name)s is barred from the club."))
unbar = _on_a_person("unbar_from_club", services.unbar, _("%(name)s may join again."))
appoint = _on_a_person("appoint_organiser", services.appoint, _("%(name)s is an organiser."))
dismiss = _on_a_person("dismiss_organiser", services.dismiss, _("%(name)s is a plain member."))
