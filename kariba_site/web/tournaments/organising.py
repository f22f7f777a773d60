"""An organiser's tools: making a tournament, starting it, removing a player, and cancelling."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from games import club_access
from games.clubs import selectors as clubs
from games.engine.payloads import Json
from games.tournaments import access, creation, selectors, services
from games.tournaments.models import Tournament
from kariba_site.web.forms import posted
from kariba_site.web.pages import FORM, POST, Request, faults_on, in_words, page, rate_limited
from kariba_site.web.tournaments import terms
from kariba_site.web.tournaments.forms import ScheduleForm, TournamentForm
from kariba_site.web.tournaments.tournament_page import ON_A_PAGE


@page(FORM, operation="create_tournament")
def create(request: Request, club_id: UUID | None = None) -> HttpResponse:
    user, club = request.user, None
    if club_id:
        club_access.require_organiser(user, club_id)
        club = {"id": club_id, "name": clubs.texts(clubs.club_for(user, club_id))["name"]}
    form = TournamentForm(posted(request), in_a_club=bool(club))
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            made = creation.create(user, club=club_id, **form.arguments())
            return redirect("tournament", made.id)
    chosen = posted(request) or {"round_seconds": form["round_seconds"].initial}
    shown = {"form": form, "club": club, "demands": _demands(chosen).get("demands")}
    return render(request, "web/tournaments/new.html", shown)


@page(operation="list_tournaments")
def preview(request: Request) -> HttpResponse:
    """Says what the form's choices would ask of a player."""
    return render(request, "web/tournaments/_demands.html", _demands(request.GET))


@page(POST, operation="start_tournament")
def start(request: Request, tournament_id: UUID) -> HttpResponse:
    with rate_limited(request):
        services.start(request.user, tournament_id)
    return redirect("tournament", tournament_id)


@page(operation="remove_from_tournament")
def players(request: Request, tournament_id: UUID) -> HttpResponse:
    found = _managed(request, tournament_id)
    rows = [row for row in selectors.standings(found) if row["username"]]
    playing = [row for row in rows if row["status"] == "playing"]
    playing.sort(key=lambda row: row["username"].casefold())
    paged = Paginator(playing, ON_A_PAGE).get_page(request.GET.get("page"))
    shown = {"tournament": terms.row(found, request.user), "page": paged}
    return render(request, "web/tournaments/players.html", shown)


@page(POST, operation="remove_from_tournament")
def remove(request: Request, tournament_id: UUID) -> HttpResponse:
    name = request.POST.get("username", "").strip()
    with rate_limited(request):
        services.remove(request.user, tournament_id, name)
    messages.success(request, _("%(name)s is out of the tournament.") % {"name": name})
    return redirect("tournament", tournament_id)


@page(FORM, operation="cancel_tournament")
def cancel(request: Request, tournament_id: UUID) -> HttpResponse:
    if request.method != "POST":
        view = terms.row(_managed(request, tournament_id), request.user)
        return render(request, "web/tournaments/cancel.html", {"tournament": view})
    with rate_limited(request):
        services.cancel(request.user, tournament_id)
    return redirect("tournament", tournament_id)


def _managed(request: Request, tournament_id: UUID) -> Tournament:
    found = selectors.tournament_for(request.user, tournament_id)
    access.require_organiser(found, request.user)
    return found


def _demands(chosen: QueryDict | Json) -> Json:
    form = ScheduleForm(chosen)
    if not form.is_valid():
        return {}
    asked = form.schedule()
    try:
        settings = creation.match_settings(asked["match"], asked["round_seconds"])
    except Refusal as refusal:
        return {"fault": in_words(refusal)}
    longest = creation.longest_seconds(settings, asked["rounds"])
    schedule = (asked["format"], asked["rounds"], settings, longest)
    most = terms.most_players(None)
    return {"demands": terms.demands(*schedule, players=terms.LIKELY_PLAYERS, most=most)}
