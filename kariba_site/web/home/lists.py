"""Lists of matches and of notices: one's own matches, the lobby and the inbox."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.models import Match
from games.notifications import inbox, messages
from games.notifications.models import Notification
from games.services.postponing import skipped_if_broken
from kariba_site.web.home.forms import LobbyFilter, NewMatchForm, turn_length
from kariba_site.web.pages import FORM, Request, page
from kariba_site.web.room.posts import new_key

GROUPS = ("mine", "invited", "theirs", "waiting")  # by the `urgency` of `my_matches`
PAGE_SIZE, FINISHED_SHOWN = 20, 6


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


@page(public=True)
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


@page()
def lobby(request: Request) -> HttpResponse:
    form = LobbyFilter(request.GET)
    found = page_of(request, selectors.lobby(request.user, **form.wanted()))
    context = {"form": form, "rows": match_rows(found, request.user), "page": found}
    return render(request, "web/home/lobby.html", context | {"key": new_key()})


@page(FORM)
def notices(request: Request) -> HttpResponse:
    if request.method == "POST":
        inbox.mark_read(request.user)
        return redirect("inbox")
    found, reader = page_of(request, _news(request.user)), copy(request.user)
    reader.language = translation.get_language()  # it may be the browser's, not a chosen one
    rows = [_notice(each, reader) for each in found]
    context = {"rows": rows, "page": found, "unread": inbox.unread(request.user).count()}
    return render(request, "web/home/inbox.html", context)


def _news(user: User) -> QuerySet[Notification]:
    """Of the same news about one match, only the latest: each turn brings some."""
    told = inbox.of(user)
    later = told.filter(match=OuterRef("match"), type=OuterRef("type"), seq__gt=OuterRef("seq"))
    return told.filter(~Exists(later))


def _notice(notification: Notification, reader: User) -> Json:
    """A match's lines tell how it stands now, so they do not belong under old news."""
    notification.user = reader
    with skipped_if_broken():
        message = messages.compose(notification)
        lines = () if notification.match_id else message.lines
        return {"notification": notification, "title": message.title, "lines": lines}
    return {"notification": notification, "title": _("News from Kariba"), "lines": ()}
