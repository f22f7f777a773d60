"""Getting into a club and out of it: the list, founding one, its link, leaving, reporting."""

from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts import operations
from accounts.lib.errors import Refusal
from games.clubs import selectors, services
from games.store import join_codes
from kariba_site.moderation import reports
from kariba_site.web import club_links
from kariba_site.web.clubs.forms import ClubForm, ClubReportForm
from kariba_site.web.forms import posted
from kariba_site.web.home.lists import page_of
from kariba_site.web.pages import FORM, POST, Request, done, faults_on, page, rate_limited, user_of

OPEN_LINK = operations.declared("get_club_invite")


@page(operation="list_my_clubs")
def clubs(request: Request) -> HttpResponse:
    user = request.user
    mine = [selectors.view(club, user) for club in selectors.of(user)]
    others = page_of(request, selectors.public(user).exclude(pk__in=[each["id"] for each in mine]))
    shown = {"mine": mine, "public": [selectors.view(club, user) for club in others]}
    return render(request, "web/clubs/clubs.html", {**shown, "page": others})


@page(FORM, operation="create_club")
def found(request: Request) -> HttpResponse:
    form = ClubForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            return redirect("club", services.create(request.user, **form.cleaned_data).id)
    return render(request, "web/clubs/found.html", {"form": form})


@page(FORM, operation=OPEN_LINK, public=True)
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    user = user_of(request)
    try:
        if user and request.method == "POST":
            return HttpResponseRedirect(club_links.join(request, user, code))
        with rate_limited(request, {"code": code}):
            club = selectors.by_code(code, user)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        return render(request, "web/clubs/no_club.html", status=404)
    if (view := selectors.view(club, user))["role"]:
        return redirect("club", club.id)
    shown = {
        "club": view,
        "code": join_codes.tidy(code),
        "here": club_links.link_to(code),
        "is_full": selectors.is_full(club),
        "sign_in_query": urlencode({"next": club_links.link_to(code)}, safe="/"),
        "takes_newcomers": settings.REGISTRATION != "closed",
    }
    return render(request, "web/clubs/invitation.html", shown)


@page(POST, operation=club_links.JOIN_CLUB)
def join(request: Request, club_id: UUID) -> HttpResponse:
    """Joins a public club, which takes no code."""
    with rate_limited(request):
        services.join(request.user, club_id)
    return done(request, _("Welcome to the club!"), "club", club_id)


@page(FORM, operation="leave_club")
def leave(request: Request, club_id: UUID) -> HttpResponse:
    if request.method == "POST":
        with rate_limited(request):
            services.leave(request.user, club_id)
        return done(request, _("You have left the club."), "clubs")
    club = selectors.view(selectors.club_for(request.user, club_id), request.user)
    if not club["role"]:
        return redirect("club", club_id)
    organisers = selectors.members(request.user, club_id).filter(role="organiser")
    is_last = not organisers.exclude(user=request.user).exists()
    return render(request, "web/clubs/leave.html", {"club": club, "is_last_organiser": is_last})


@page(FORM, operation="create_report")
def report(request: Request, club_id: UUID) -> HttpResponse:
    """Reports a club. Someone who has only its link comes with its code."""
    code = request.GET.get("code", "")
    with rate_limited(request, {"code": code}, OPEN_LINK):
        reports.reportable_club(request.user, club_id, code)
    form = ClubReportForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            reports.create_about_club(request.user, club_id, code=code, **form.cleaned_data)
            return done(request, _("Thank you. The moderators will look into it."), "clubs")
    return render(request, "web/clubs/report.html", {"form": form})
