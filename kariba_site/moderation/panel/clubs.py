"""Finding a club, reading its page, and closing or renaming it."""

from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.models import User
from games.clubs.models import Club, Membership
from kariba_site.moderation import cases, clubs, staff
from kariba_site.moderation.panel import pages
from kariba_site.moderation.panel.pages import Reason, Request, Routes, action, paged, show
from kariba_site.moderation.panel.people import HISTORY


class Filter(forms.Form):
    q = forms.CharField(label="Part of its name", required=False)
    player = forms.CharField(label="A member", required=False)


class Ruling(Reason):
    sure = forms.BooleanField()
    report = forms.UUIDField(required=False)
    take_over = forms.BooleanField(required=False)


def name_holds(typed: str) -> Q:
    """Matches a part of a name in its usual spellings: SQLite knows only ASCII letters' cases."""
    spellings = {typed, typed.lower(), typed.capitalize(), typed.title(), typed.upper()}
    return Q(*(Q(name__icontains=each) for each in spellings), _connector=Q.OR)


def search(request: Request) -> HttpResponse:
    sizes = Membership.objects.filter(club=OuterRef("pk")).values("club").annotate(n=Count("pk"))
    form, found = Filter(request.GET), Club.objects.annotate(size=Subquery(sizes.values("n")))
    form.is_valid()
    if typed := form.cleaned_data.get("q"):
        found = found.filter(name_holds(typed))
    if name := form.cleaned_data.get("player"):
        player = User.objects.named(name)
        found = found.filter(memberships__user=player) if player else found.none()
    rows = found.order_by("-created_at", "id")
    return show(request, "clubs", "Clubs", form=form, **paged(request, rows))


def club(request: Request, club_id: UUID) -> HttpResponse:
    me = request.user
    shown = get_object_or_404(Club.objects.select_related("name_by", "about_by"), pk=club_id)
    reports = cases.readable_by(me).filter(about=club_id).select_related("reporter")
    members = shown.memberships.select_related("user").order_by("-role", "joined_at", "pk")
    return show(
        request,
        "club",
        f"The club {shown.name}",
        club=shown,
        reports=reports.order_by("-created_at")[:HISTORY],
        objection=staff.club_objection(me, club_id),
        **paged(request, members),
    )


@action(Ruling)
def close(request: Request, club_id: UUID, reason: str, **form: Any) -> str:
    case = pages.case_behind(request.user, form["report"], form["take_over"])
    clubs.close(request.user, club_id, reason, case)
    return "The club is closed, and its organisers are told why."


@action(Ruling, clear=forms.BooleanField(required=False))
def rename(request: Request, club_id: UUID, reason: str, clear: bool, **form: Any) -> str:
    case = pages.case_behind(request.user, form["report"], form["take_over"])
    clubs.rename(request.user, club_id, reason, case, clear=clear)
    return "The club has a neutral name, and its organisers are told why."


ROUTES: Routes = [
    ("clubs/", search, "clubs"),
    ("clubs/<uuid:club_id>/", club, "club"),
    ("clubs/<uuid:club_id>/close/", close, "close_club"),
    ("clubs/<uuid:club_id>/rename/", rename, "rename_club"),
]
