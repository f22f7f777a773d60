"""A club's page, the longer lists behind it, and opening a table."""

from collections.abc import Iterable
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts import operations
from accounts.models import User
from games import club_access, wording
from games.clubs import selectors
from games.engine.payloads import Json
from games.models import Match
from games.notifications import inbox
from games.selectors import summary
from games.services import creation
from kariba_site.web.clubs.forms import TableForm
from kariba_site.web.forms import posted, to_table
from kariba_site.web.home.lists import match_rows, page_of
from kariba_site.web.pages import FORM, Request, faults_on, page, rate_limited
from kariba_site.web.paging import uncounted_page
from kariba_site.web.tournament_links import titles_for
from kariba_site.web.tournaments.lists import first_in_club

READ_STANDINGS = operations.declared("get_club_standings")
# How many of each the club's own page shows.
MATCHES, LEADERS, MEMBERS = 5, 10, 12
PEOPLE_ON_A_PAGE = 50
HEADINGS = {"waiting": _("Open tables"), "active": _("Being played"), "finished": _("Results")}


def about(user: User, club_id: UUID) -> Json:
    """Gives what every page of a club has in its context. A club out of sight is refused."""
    club = selectors.view(selectors.club_for(user, club_id), user)
    code_page = f"{urlsplit(settings.BASE_URL).netloc}/join"
    return {"club": club, "role": club["role"], "code_page": code_page}


@page(operation="get_club")
def club(request: Request, club_id: UUID) -> HttpResponse:
    user = request.user
    shown = about(user, club_id)
    if shown["role"]:
        inbox.mark_club_read(user, club_id)
        period, rows = _standings(request, club_id)
        own = [row for row in rows[LEADERS:] if row["user_id"] == user.id]
        shown |= {
            **{status: _first_matches(user, club_id, status) for status in HEADINGS},
            "tournaments": first_in_club(user, club_id),
            "period": period,
            "standings": rows[:LEADERS] + own,
            "members": selectors.members(user, club_id)[:MEMBERS],
            "form": TableForm(),
        }
    return render(request, "web/clubs/club.html", shown)


@page(operation="list_club_matches")
def open_tables(request: Request, club_id: UUID) -> HttpResponse:
    """Refreshes the open tables, or the whole page for someone who is in the club no more."""
    if club_access.role_in(request.user, club_id) is None:
        return HttpResponse(status=204, headers={"HX-Redirect": "/clubs"})
    shown = {"club": {"id": club_id}, "waiting": _first_matches(request.user, club_id, "waiting")}
    return render(request, "web/clubs/_open_tables.html", shown)


@page(operation="list_club_matches")
def matches(request: Request, club_id: UUID, status: str) -> HttpResponse:
    if status not in HEADINGS:
        raise Http404
    found = uncounted_page(request, selectors.matches(request.user, club_id, status))
    shown = {"status": status, "heading": HEADINGS[status], "page": found}
    shown["rows"] = _rows(found, request.user, status)
    return render(request, "web/clubs/matches.html", about(request.user, club_id) | shown)


@page(operation=READ_STANDINGS)
def standings(request: Request, club_id: UUID) -> HttpResponse:
    period, rows = _standings(request, club_id)
    found = Paginator(rows, PEOPLE_ON_A_PAGE).get_page(request.GET.get("page"))
    shown = {"period": period, "standings": found, "page": found}
    return render(request, "web/clubs/standings.html", about(request.user, club_id) | shown)


@page(operation="list_club_members")
def members(request: Request, club_id: UUID) -> HttpResponse:
    found = page_of(request, selectors.members(request.user, club_id), PEOPLE_ON_A_PAGE)
    return render(request, "web/clubs/members.html", about(request.user, club_id) | {"page": found})


@page(FORM, operation="create_match")
def open_table(request: Request, club_id: UUID) -> HttpResponse:
    user = request.user
    club_access.require_member(user, club_id)
    form = TableForm(posted(request))
    if form.is_valid():
        with faults_on(form), rate_limited(request):
            guests = form.cleaned_data["invite"].replace(",", " ").split()
            entropy = request.POST.get("entropy", "")
            settings = form.settings(len(guests))
            table = creation.create(user, settings, entropy, [], guests, club=club_id)
            return to_table(table.match.id)
    return render(request, "web/clubs/open_table.html", about(user, club_id) | {"form": form})


def _standings(request: Request, club_id: UUID) -> tuple[str, list[Json]]:
    """Gives the period that was asked for, and its rows. A month goes by the reader's zone."""
    month = timezone.localtime().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    period, since = ("all", None) if request.GET.get("period") == "all" else ("month", month)
    with rate_limited(request, operation=READ_STANDINGS):
        return period, selectors.standings(request.user, club_id, since)


def _first_matches(user: User, club_id: UUID, status: str) -> Json:
    found = list(selectors.matches(user, club_id, status)[: MATCHES + 1])
    return {"rows": _rows(found[:MATCHES], user, status), "has_more": len(found) > MATCHES}


def _rows(found: Iterable[Match], user: User, status: str) -> list[Json]:
    if status == "waiting":
        return [row | {"club_name": ""} for row in match_rows(found, user)]
    rows = [_scoreline(match, user) for match in found]
    titles = titles_for(user, (row["tournament"] for row in rows))
    return [row | {"tournament_title": titles.get(row["tournament"])} for row in rows]


def _scoreline(match: Match, user: User) -> Json:
    """Gives a match's summary with each seat's score so far, and why it ended if that was early."""
    shown = summary(match, user)
    in_play = match.glance["scores"] if match.glance and match.status == "active" else None
    for seat in shown["seats"]:
        seat["score"] = seat["total"] + (in_play[seat["seat"]] if in_play else 0)
    return shown | {"ended_early": match.ended_by is not None and wording.ending(shown)}
