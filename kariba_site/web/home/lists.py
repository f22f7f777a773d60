"""The pages that are lists: home with one's own matches, the lobby and the inbox."""

from collections.abc import Iterable
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import operations
from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.models import Match
from games.notifications import inbox, messages
from games.notifications.models import Notification
from kariba_site.web.forms import new_key
from kariba_site.web.home.forms import LobbyFilter, NewMatchForm
from kariba_site.web.pages import FORM, Request, page
from kariba_site.web.templatetags.kariba import turn_length

GROUPS = ("mine", "invited", "theirs", "waiting")  # by the `urgency` of `my_matches`
PAGE_SIZE, FINISHED_SHOWN = 20, 6
MARK_READ = operations.declared("read_notifications")


def page_of(request: HttpRequest, rows: QuerySet[Any], size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def match_rows(matches: Iterable[Match], user: User) -> list[Json]:
    return [_row(match, user) for match in matches]


def _row(match: Match, user: User) -> Json:
    shown = selectors.summary(match, user)
    seats, you = shown["seats"], shown["you"]
    return shown | {
        "own": None if you is None else seats[you],
        "others": [seat for seat in seats if seat["status"] != "open" and seat["seat"] != you],
        "free": sum(seat["status"] == "open" for seat in seats),
        "pace": turn_length(match.turn_seconds),
        "mascot": match.id.int % 8 + 1,  # tells two matches with the same friend apart
    }


@page(operation="list_matches", public=True)
def home(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, User):
        return render(request, "web/guide/front.html")
    context = _my_matches(request, request.user)
    if "HX-Request" in request.headers:
        return render(request, "web/home/_matches.html", context)
    return render(
        request, "web/home/home.html", context | {"form": NewMatchForm(), "key": new_key()}
    )


def _my_matches(request: HttpRequest, user: User) -> Json:
    matches: QuerySet[Any] = selectors.my_matches(user)
    groups: dict[str, list[Json]] = {name: [] for name in GROUPS}
    for match in matches.filter(urgency__lt=len(GROUPS)):
        groups[GROUPS[match.urgency]].append(_row(match, user))
    over = page_of(request, matches.filter(urgency=len(GROUPS)), FINISHED_SHOWN)
    return {**groups, "over": match_rows(over, user), "page": over}


@page(operation="list_lobby")
def lobby(request: Request) -> HttpResponse:
    form = LobbyFilter(request.GET)
    found = page_of(request, selectors.lobby(request.user, **form.wanted()))
    context = {"form": form, "rows": match_rows(found, request.user), "page": found}
    return render(request, "web/home/lobby.html", context | {"key": new_key()})


@page(FORM, operation="list_notifications")
def show_inbox(request: Request) -> HttpResponse:
    if request.method == "POST":
        operations.require_open(MARK_READ, request.user)
        inbox.mark_read(request.user)
        return redirect("inbox")
    matches = Prefetch("match", selectors.with_seats(Match.objects.all()))
    found = page_of(request, _news(request.user).prefetch_related(matches))
    rows = [{"notification": each, **_words(each, request.user)} for each in found]
    context = {"rows": rows, "page": found, "unread": inbox.unread(request.user).count()}
    return render(request, "web/home/inbox.html", context)


def _news(user: User) -> QuerySet[Notification]:
    """Of the same news about one match, only the latest: each turn brings some."""
    told = inbox.of(user)
    later = told.filter(match=OuterRef("match"), type=OuterRef("type"), seq__gt=OuterRef("seq"))
    return told.filter(~Exists(later))


def _words(notification: Notification, reader: User) -> Json:
    """A match's lines tell how it stands now, so they do not belong under old news."""
    if notification.match is None:
        title, lines = messages.about_no_match(notification)
        return {"title": title, "lines": lines}
    match = selectors.summary(notification.match, reader)
    return {
        "title": messages.title_of(notification.type, match),
        "seated": match["you"] is not None,
    }
