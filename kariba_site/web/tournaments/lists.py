"""The lists of tournaments: one's own, those on offer, and a club's."""

from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from games import club_access
from games.clubs import selectors as clubs
from games.engine.payloads import Json
from games.tournaments import access, selectors
from games.tournaments.models import LIVE, Tournament
from kariba_site.web.home.lists import page_of
from kariba_site.web.pages import Request, page
from kariba_site.web.tournaments import terms

FIRST = 5  # of each list, where several share a page
HEADINGS = {
    "mine": _("My tournaments"),
    "open": _("Open to join"),
    "others": _("Other tournaments"),
}


@page(operation="list_tournaments")
def tournaments(request: Request) -> HttpResponse:
    """Shows the start of each list, or all of the one that `?list=` names."""
    user, own = request.user, access.own(request.user)
    lists = {
        "mine": selectors.of(user),
        "open": selectors.listed(user, ["open"]).exclude(own),
        "others": selectors.listed(user, ["running", "finished"]).exclude(own),
    }
    if (name := request.GET.get("list", "")) in lists:
        return _whole(request, lists[name], {"heading": HEADINGS[name]})
    shown = [
        {"name": name, "heading": HEADINGS[name], **_first(found, user)}
        for name, found in lists.items()
    ]
    return render(request, "web/tournaments/tournaments.html", {"lists": shown})


@page(operation="list_tournaments")
def of_a_club(request: Request, club_id: UUID) -> HttpResponse:
    club_access.require_member(request.user, club_id)
    club = {"id": club_id, "name": clubs.texts(clubs.club_for(request.user, club_id))["name"]}
    shown = {"heading": _("Tournaments"), "club": club}
    return _whole(request, _in_club(request.user, club_id), shown)


def first_in_club(user: User, club_id: UUID) -> Json:
    return _first(_in_club(user, club_id).exclude(status="cancelled"), user)


def _in_club(user: User, club_id: UUID) -> QuerySet[Tournament]:
    live_first = Case(When(status__in=LIVE, then=0), default=1)
    return selectors.listed(user, club=club_id).order_by(live_first, "-created_at", "id")


def _first(found: QuerySet[Tournament], user: User) -> Json:
    first = list(found[: FIRST + 1])
    return {"rows": terms.rows(first[:FIRST], user), "has_more": len(first) > FIRST}


def _whole(request: Request, found: QuerySet[Tournament], shown: Json) -> HttpResponse:
    paged = page_of(request, found)
    shown = {**shown, "rows": terms.rows(paged, request.user), "page": paged}
    return render(request, "web/tournaments/list.html", shown)
