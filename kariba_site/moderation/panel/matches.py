"""Finding a match, reading its timeline, and ruling on it."""

from typing import get_args
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.models import User
from games import wording
from games.engine.cards import ANIMALS
from games.engine.errors import BrokenLog
from games.engine.state import Status
from games.models import Match
from games.selectors import summary, with_seats
from games.services import rulings
from kariba_site.moderation import matches, staff
from kariba_site.moderation.panel.pages import Request, Routes, action, paged, show


class Filter(forms.Form):
    player = forms.CharField(required=False)
    status = forms.ChoiceField(
        choices={"": "any", **{each: each for each in get_args(Status)}}, required=False
    )


def search(request: Request) -> HttpResponse:
    form, found = Filter(request.GET), Match.objects.order_by("-updated_at")
    form.is_valid()
    if name := form.cleaned_data.get("player"):
        player = User.objects.named(name)
        found = found.filter(seats__user=player) if player else found.none()
    if status := form.cleaned_data.get("status"):
        found = found.filter(status=status)
    page = paged(request, with_seats(found))
    page["rows"] = [summary(match, request.user) for match in page["rows"]]
    return show(request, "matches", "Matches", form=form, **page)


def match(request: Request, match_id: UUID) -> HttpResponse:
    me = request.user
    shown = summary(get_object_or_404(with_seats(Match.objects.all()), pk=match_id), me)
    try:
        timeline, fault = list(matches.timeline(match_id)), None
    except BrokenLog as error:
        timeline, fault = [], str(error)
    for event in timeline:
        event["by"] = shown["seats"][event["seat"]] if "seat" in event else None
        event["words"] = wording.event(shown | {"you": None}, event)
    return show(
        request,
        "match",
        "Match",
        match=shown,
        timeline=timeline,
        fault=fault,
        animals=[animal.name.lower() for animal in ANIMALS],
        objection=staff.match_objection(me, match_id),
    )


@action(hours=forms.IntegerField())
def extend(request: Request, match_id: UUID, reason: str, hours: int) -> str:
    matches.extend(request.user, match_id, hours, reason)
    return "The deadline has moved."


@action(sure=forms.BooleanField())
def abort(request: Request, match_id: UUID, reason: str, sure: bool) -> str:
    matches.rule(request.user, match_id, "abort", rulings.abort, reason)
    return "The match is aborted."


@action(sure=forms.BooleanField())
def annul(request: Request, match_id: UUID, reason: str, sure: bool) -> str:
    matches.rule(request.user, match_id, "annul", rulings.annul, reason)
    return "The match is annulled, and any rating changes are reversed."


@action(before=forms.IntegerField(required=False))
def chat(request: Request, match_id: UUID, reason: str, before: int | None) -> HttpResponse:
    said = matches.read_chat(request.user, get_object_or_404(Match, pk=match_id).id, reason, before)
    earlier = len(said) == matches.CHAT_PAGE and said[0]["number"] > 1
    context = {"chat": said, "match_id": match_id, "earlier": earlier, "why": reason}
    return show(request, "chat", "A private chat", **context)


ROUTES: Routes = [
    ("matches/", search, "matches"),
    ("matches/<uuid:match_id>/", match, "match"),
    ("matches/<uuid:match_id>/extend/", extend, "extend"),
    ("matches/<uuid:match_id>/abort/", abort, "abort"),
    ("matches/<uuid:match_id>/annul/", annul, "annul"),
    ("matches/<uuid:match_id>/chat/", chat, "chat"),
]
