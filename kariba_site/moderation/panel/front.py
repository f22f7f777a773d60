"""The front page, and the signals."""

from typing import cast

from django.http import HttpRequest, HttpResponse

from accounts.models import User
from games.services import repairs
from kariba_site.moderation import cases, operations, patterns
from kariba_site.moderation.panel import people
from kariba_site.moderation.panel.pages import Routes, paged, show

SANCTIONS_SHOWN = 10
SET_ASIDE_SHOWN = 20


def front_page(request: HttpRequest) -> HttpResponse:
    return show(
        request,
        "front",
        "What needs you",
        **paged(request, cases.queue(cast(User, request.user))),
        sanctions=people.restricting()[:SANCTIONS_SHOWN],
        set_aside=repairs.awaited()[:SET_ASIDE_SHOWN],
        health=operations.health(),
    )


def signals(request: HttpRequest) -> HttpResponse:
    lists = {"pairs": patterns.feeding_pairs(), "late": patterns.late_players()}
    return show(request, "signals", "Signals", **lists, limits=patterns)


ROUTES: Routes = [("", front_page, "index"), ("signals/", signals, "signals")]
