"""The home page with one's own matches, and the rows and pages that other lists share."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from accounts import vacation
from accounts.models import User
from games import people, selectors, wording
from games.clock_view import stop_in_index
from games.clocks.vacation import vacation_view
from games.engine.endings import MISSES_TO_FORFEIT
from games.engine.events import MovePlayed
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.models import Match
from games.notifications import inbox, match_messages, messages
from games.ratings import weekly_limit
from kariba_site.web import club_links, reach, tournament_links
from kariba_site.web.home import paces
from kariba_site.web.home.forms import NewMatchForm
from kariba_site.web.pages import page
from kariba_site.web.paging import PAGE_SIZE, uncounted_page

GROUPS = ("mine", "invited", "theirs", "waiting", "over")  # by the `urgency` of `my_matches`
CLOSE = timedelta(minutes=10)  # to a deadline, so that its row stands out and is kept fresh
COMPANIONS = 6  # friends and recent opponents, each one tap from a match


def page_of(request: HttpRequest, rows: QuerySet[Any], size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def match_rows(matches: Iterable[Match], user: User, reader: User | None = None) -> list[Json]:
    """Gives the rows of `user`'s list. Pass a `reader` if it is shown to someone else."""
    rows = [match_row(match, user, reader or user) for match in matches]
    waiting = [row for row in rows if row["status"] == "waiting"]
    unrated = weekly_limit.will_be_unrated(reader or user, waiting)
    clubs = club_links.names_for(reader or user, (row["club"] for row in rows))
    titles = tournament_links.titles_for(reader or user, (row["tournament"] for row in rows))
    departures = _departures(user, rows) if reader is None else {}
    rematches = selectors.rematches_among([row["id"] for row in waiting if row["own"]])
    return [
        {
            **row,
            "is_rematch": row["id"] in rematches,
            "who_left": departures.get(row["id"]),
            "will_be_unrated": row["id"] in unrated,
            "club_name": clubs.get(row["club"]),
            "tournament_title": titles.get(row["tournament"]),
        }
        for row in rows
    ]


def _departures(host: User, rows: list[Json]) -> dict[UUID, str]:
    """Says who last left each match that has not begun, unless somebody has come since."""
    hosted = [row for row in rows if row["you"] == CREATOR and row["free"]]
    told = inbox.last_departures(host, [row["id"] for row in hosted])
    return {
        row["id"]: match_messages.who_left(last, row)
        for row in hosted
        if (last := told.get(row["id"])) and (last.seq == row["seq"] or not row["others"])
    }


def match_row(match: Match, user: User, reader: User) -> Json:
    """Gives a match's summary with what its row shows. All of it comes from the index."""
    shown = selectors.summary(match, user)
    seats, you = shown["seats"], shown["you"]
    own = None if you is None else seats[you]
    others = [seat for seat in seats if seat["status"] != "open" and seat["seat"] != you]
    is_reader, is_playing = reader == user, own is not None and own["status"] == "playing"
    as_read = shown if is_reader else selectors.summary(match, reader)  # who "you" is
    in_play = match.glance["scores"] if match.glance else [0] * len(seats)
    in_order = [own, *others] if own else others
    stop = stop_in_index(match, timezone.now())
    is_out = own is not None and not is_playing and match.status == "active"
    return shown | {
        "own": own,
        "others": others,
        "is_reader": is_reader,
        "free": sum(seat["status"] == "open" for seat in seats),
        "pace": paces.name_of(match.settings),
        "standstill": stop and not is_out and wording.standstill(stop.reason, stop.end),
        "forfeit": is_out and wording.forfeit(as_read, you, seats[you]["status"]),
        "glance": match.glance,
        "scores": [seat["total"] + in_play[seat["seat"]] for seat in in_order],
        "has_score": any(seat["total"] for seat in seats) and match.status == "finished",
        "is_close": match.deadline and match.deadline - timezone.now() < CLOSE,
        "abort_offer": is_reader and is_playing and any(seat["wants_abort"] for seat in seats),
        "mover": None if match.to_move is None else seats[match.to_move],
        "waits_for_vacation": match.waits_for_vacation,
        "last_chance": is_playing and seats[you]["misses"] + 1 >= MISSES_TO_FORFEIT,
        "news": _last_move(match, as_read) or wording.ending(as_read),
    }


def _last_move(match: Match, shown: Json) -> str | None:
    move = match.glance and match.glance["last_move"]
    return wording.event(shown, {"type": MovePlayed.type, **move}) if move else None


@page(operation="list_matches", public=True)
def home(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, User):
        return render(request, "web/guide/front.html")
    context = _my_matches(request, request.user)
    if "HX-Request" in request.headers:
        return render(request, "web/home/_matches.html", context)
    context["companions"] = people.suggested(request.user, COMPANIONS)
    return render(request, "web/home/home.html", context | {"form": NewMatchForm()})


def _my_matches(request: HttpRequest, user: User) -> Json:
    """Gives one page of the matches, most urgent first, and what stands above them."""
    found = uncounted_page(request, *selectors.my_matches_in_parts(user))
    groups: dict[str, list[Json]] = {name: [] for name in GROUPS}
    for match, row in zip(found, match_rows(found, user), strict=True):
        groups[GROUPS[match.urgency]].append(row)
    away = vacation.is_away(user, timezone.now()) or vacation.is_planned(user, timezone.now())
    unread = inbox.count_unread(user, most=100)
    is_calm = found.number == 1 and not (groups["mine"] or groups["invited"])
    result = inbox.newest_unread_result(user) if unread and is_calm else None
    return {
        **groups,
        "page": found,
        "is_calm": is_calm,
        "result": result and messages.compose_all([result])[0],
        "unread": unread,
        "vacation": away and vacation_view(user),
        "reach": reach.of(user),
    }
