"""The front page, and the signals."""

from django.http import HttpResponse

from games.services import repairs
from kariba_site.moderation import cases, operations, patterns, sanctions
from kariba_site.moderation.panel.pages import Request, Routes, paged, show

SANCTIONS_SHOWN = 10
SET_ASIDE_SHOWN = 20


def front_page(request: Request) -> HttpResponse:
    return show(
        request,
        "front",
        "What needs you",
        **paged(request, cases.queue(request.user)),
        sanctions=sanctions.restricting()[:SANCTIONS_SHOWN],
        set_aside=repairs.set_aside_matches()[:SET_ASIDE_SHOWN],
        health=operations.health(),
    )


def signals(request: Request) -> HttpResponse:
    lists = {"pairs": patterns.feeding_pairs(), "late": patterns.late_players()}
    return show(request, "signals", "Signals", **lists, limits=patterns)


ROUTES: Routes = [("", front_page, "index"), ("signals/", signals, "signals")]
