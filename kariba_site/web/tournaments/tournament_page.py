"""A tournament's page, what keeps it current, and the longer lists behind it."""

from collections.abc import Set
from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render

from accounts.lib.errors import Refusal
from accounts.models import User
from games.clubs import selectors as clubs
from games.engine.payloads import Json
from games.engine.standings import Row
from games.notifications import inbox
from games.tournaments import access, selectors, spreadsheet
from games.tournaments.models import ROUND_ROBIN, Tournament
from games.wording.tournaments import title_of, why_cancelled
from kariba_site.web.home.lists import match_row, page_of
from kariba_site.web.pages import Request, page
from kariba_site.web.tournaments import pairings, terms

# How many of each the tournament's own page shows. A round robin's standings are there whole.
LEADERS, TABLES, SEASONS = 20, 8, 5
ON_A_PAGE = 25


@page(operation="get_tournament")
def tournament(request: Request, tournament_id: UUID) -> HttpResponse:
    return render(request, "web/tournaments/tournament.html", _whole(request.user, tournament_id))


@page(operation="get_tournament")
def news(request: Request, tournament_id: UUID) -> HttpResponse:
    """Gives the page's content anew, or 204 after one query if what is `shown` is current."""
    try:
        updated_at = selectors.updated_at(request.user, tournament_id)
    except Refusal:
        return HttpResponse(status=204, headers={"HX-Redirect": "/tournaments"})
    if request.GET.get("shown") == str(updated_at.timestamp()):
        return HttpResponse(status=204)
    return render(request, "web/tournaments/_live.html", _whole(request.user, tournament_id))


@page(operation="list_tournament_matches")
def my_matches(request: Request, tournament_id: UUID) -> HttpResponse:
    return render(request, "web/tournaments/_mine.html", _mine(request.user, tournament_id))


@page(operation="get_tournament_standings")
def standings(request: Request, tournament_id: UUID) -> HttpResponse:
    found = selectors.tournament_for(request.user, tournament_id)
    shown: Json = {"shown": str(found.updated_at.timestamp())}
    if request.GET.get("shown") == shown["shown"]:
        return HttpResponse(status=204)
    paged = Paginator(selectors.ranking(found), ON_A_PAGE).get_page(request.GET.get("page"))
    shown |= {"tournament": _heading(found), "page": paged}
    shown["rows"] = selectors.standings(found, list(paged))
    return render(request, "web/tournaments/standings.html", shown)


@page(operation="download_tournament_standings")
def standings_csv(request: Request, tournament_id: UUID) -> HttpResponse:
    return spreadsheet.download(selectors.tournament_for(request.user, tournament_id))


@page(operation="list_tournament_matches")
def one_round(request: Request, tournament_id: UUID, number: int) -> HttpResponse:
    found = selectors.tournament_for(request.user, tournament_id)
    if not 1 <= number <= found.round:
        raise Http404
    view = terms.row(found, request.user)
    paged = Paginator(selectors.pairings(found, number), ON_A_PAGE).get_page(
        request.GET.get("page")
    )
    met = selectors.tables(list(paged))
    rows = _rows_of(found, selectors.ranking(found), _seated(met))
    tables = pairings.tables(rows, met, linked=pairings.may_watch(view))
    shown = {"tournament": view, "page": paged, "tables": tables, "number": number}
    shown["rounds"] = range(1, found.round + 1)
    return render(request, "web/tournaments/round.html", shown)


@page(operation="list_tournament_seasons")
def seasons(request: Request, tournament_id: UUID) -> HttpResponse:
    found = selectors.tournament_for(request.user, tournament_id)
    paged = page_of(request, selectors.past_seasons(found))
    shown = {"tournament": _heading(found), "page": paged}
    shown["seasons"] = _winners(list(paged), found)
    return render(request, "web/tournaments/seasons.html", shown)


def _whole(user: User, tournament_id: UUID) -> Json:
    found = selectors.tournament_for(user, tournament_id)
    view, ranking = terms.row(found, user), selectors.ranking(found)
    own = selectors.own_player(found, user) if view["you"] else None
    latest = _latest_tables(found)
    rows = _rows_of(
        found, ranking, {own, *_seated(latest), *(it.player for it in ranking[:LEADERS])}
    )
    inbox.mark_tournament_read(user, tournament_id)
    past = list(selectors.past_seasons(found)[: SEASONS + 1]) if found.repeat else []
    club = found.club_id and clubs.of(user).filter(pk=found.club_id).first()
    following = view["next_season"]
    return {
        "tournament": view,
        "shown": str(found.updated_at.timestamp()),
        "club_name": club and clubs.texts(club)["name"],
        "standings": rows[:LEADERS] + [row for row in rows[LEADERS:] if row["user_id"] == user.id],
        "has_more_players": len(ranking) > LEADERS,
        "winners": [row for row in rows if row["rank"] == 1 and row["points"]][:LEADERS],
        "why_cancelled": why_cancelled(found.cancel_reason),
        "seasons": _winners(past[:SEASONS], found),
        "has_more_seasons": len(past) > SEASONS,
        "next_season": following and access.visible_to(user).filter(pk=following).first(),
        "report_query": _report_query(found, view, user),
        **terms.offer(found, view, user),
        **(
            _meetings(found, view, rows, latest, own) | _mine(user, found.id) if found.round else {}
        ),
    }


def _heading(found: Tournament) -> Json:
    """Gives the little of a tournament that a list under its page shows."""
    return {"id": found.id, "title": title_of(found), "finished_at": found.finished_at}


def _rows_of(found: Tournament, ranking: list[Row[int]], players: Set[int | None]) -> list[Json]:
    return selectors.standings(found, [row for row in ranking if row.player in players])


def _seated(tables: list[Json]) -> set[int]:
    return {number for each in tables for number in each["players"]}


def _latest_tables(found: Tournament) -> list[Json]:
    """Gives all of a round robin's tables, or one more of a Swiss round's than its page shows."""
    paired = selectors.pairings(found, found.round)
    return selectors.tables(list(paired if found.format == ROUND_ROBIN else paired[: TABLES + 1]))


def _meetings(
    found: Tournament, view: Json, rows: list[Json], latest: list[Json], own: int | None
) -> Json:
    linked = pairings.may_watch(view)
    if found.format == ROUND_ROBIN:
        return {"cross_table": pairings.cross_table(rows, latest, linked=linked)}
    return {
        "tables": pairings.tables(rows, latest[:TABLES], linked=linked),
        "has_more_tables": len(latest) > TABLES,
        "rounds": range(1, found.round + 1),
        "has_bye": own is not None
        and found.pairings.filter(round=found.round, players=[own]).exists(),
    }


def _mine(user: User, tournament_id: UUID) -> Json:
    matches = selectors.own_matches(tournament_id, user)
    return {"mine": [match_row(each, user, user) for each in matches]}


def _winners(past: list[Tournament], shown: Tournament) -> list[Json]:
    """A private league's past seasons open only for those who were in them, so get no links."""
    linked = shown.visibility != "private"
    return [season | {"linked": linked} for season in selectors.winners(past)]


def _report_query(found: Tournament, view: Json, user: User) -> str:
    """A name is reported as the words of whoever wrote it. Gives "" if there is nobody."""
    writer = found.name_by
    if writer is None or writer == user or view["name"] != found.name:
        return ""
    text = f"{found.name}\n{settings.BASE_URL}/tournaments/{found.id}"
    return urlencode({"username": writer.username, "reason": "name", "text": text})
