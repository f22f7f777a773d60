"""Finding a tournament, reading its page, renaming or cancelling it, and opening a league."""

from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.models import User
from games.tournaments.models import STATUSES, Entry, Tournament
from kariba_site.moderation import staff, tournaments
from kariba_site.moderation.panel.clubs import name_holds
from kariba_site.moderation.panel.pages import Request, Routes, action, paged, show


class Filter(forms.Form):
    q = forms.CharField(label="Part of its name", required=False)
    player = forms.CharField(label="Its organiser or a player", required=False)
    status = forms.ChoiceField(
        choices=[("", "Any"), *((each, each) for each in STATUSES)], required=False
    )


def search(request: Request) -> HttpResponse:
    form, found = Filter(request.GET), Tournament.objects.select_related("organiser")
    form.is_valid()
    if typed := form.cleaned_data.get("q"):
        found = found.filter(name_holds(typed))
    if status := form.cleaned_data.get("status"):
        found = found.filter(status=status)
    if name := form.cleaned_data.get("player"):
        player = User.objects.named(name)
        entered = Q(pk__in=Entry.objects.filter(user=player).values("tournament"))
        found = found.filter(entered | Q(organiser=player)) if player else found.none()
    rows = found.order_by("-created_at", "id")
    return show(request, "tournaments", "Tournaments", form=form, **paged(request, rows))


def tournament(request: Request, tournament_id: UUID) -> HttpResponse:
    found = Tournament.objects.select_related("organiser", "name_by", "club")
    shown = get_object_or_404(found, pk=tournament_id)
    return show(
        request,
        "tournament",
        f"The tournament {shown.name or shown.neutral_name}",
        tournament=shown,
        objection=staff.tournament_objection(request.user, shown),
        **paged(request, shown.entries.select_related("user").order_by("rank", "joined_at", "pk")),
    )


@action(name=forms.CharField(required=False))
def rename(request: Request, tournament_id: UUID, reason: str, name: str) -> str:
    tournaments.rename(request.user, tournament_id, reason, name)
    return "The tournament is renamed, in all its seasons."


@action(sure=forms.BooleanField())
def cancel(request: Request, tournament_id: UUID, reason: str, sure: bool) -> str:
    tournaments.cancel(request.user, tournament_id, reason)
    return "The tournament is cancelled, and its players are told."


@action(name=forms.CharField(), days=forms.IntegerField(min_value=1, max_value=90))
def open_league(request: Request, reason: str, name: str, days: int) -> str:
    tournaments.open_league(request.user, name, days, reason)
    return "The league is open. Players find it under Tournaments."


ROUTES: Routes = [
    ("tournaments/", search, "tournaments"),
    ("tournaments/league/", open_league, "open_league"),
    ("tournaments/<uuid:tournament_id>/", tournament, "tournament"),
    ("tournaments/<uuid:tournament_id>/rename/", rename, "rename_tournament"),
    ("tournaments/<uuid:tournament_id>/cancel/", cancel, "cancel_tournament"),
]
