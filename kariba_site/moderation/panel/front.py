"""The front page, and the signals."""

from django.db.models import Min
from django.http import HttpResponse

from games.engine.payloads import Json
from games.services import repairs
from kariba_site.moderation import activity, cases, patterns, sanctions, site_tools
from kariba_site.moderation.models import DailyActivity
from kariba_site.moderation.panel.pages import Request, Routes, paged, show

SANCTIONS_SHOWN = 10
SET_ASIDE_SHOWN = 20
CHARTS = {
    "players": "Active players",
    "moves": "Moves",
    "sign_ups": "Sign-ups",
    "reports": "Reports",
}


def front_page(request: Request) -> HttpResponse:
    days, waiting = activity.recent(), cases.open_to(request.user).filter(closed_at=None)
    return show(
        request,
        "front",
        "What needs you",
        **paged(request, cases.queue(request.user)),
        sanctions=sanctions.restricting()[:SANCTIONS_SHOWN],
        set_aside=repairs.set_aside_matches()[:SET_ASIDE_SHOWN],
        health=site_tools.health(),
        oldest=waiting.aggregate(at=Min("created_at"))["at"],
        charts=[_chart(days, column) for column in CHARTS if days],
        counted_at=days[-1].counted_at if days else None,
    )


def _chart(days: list[DailyActivity], column: str) -> Json:
    """Gives a bar for each day, with its height in percent. A day with anything stays visible."""
    values = [getattr(each, column) for each in days]
    most = max(values)
    heights = [value and max(2, 100 * value // most) for value in values]
    return {
        "label": CHARTS[column],
        "values": values,
        "most": most,
        "last": values[-1],
        "last_day": days[-1].day,
        "bars": list(zip((each.day for each in days), values, heights, strict=True)),
    }


def signals(request: Request) -> HttpResponse:
    lists = {"pairs": patterns.feeding_pairs(), "late": patterns.late_players()}
    shunned = patterns.shunned_newcomers()
    return show(request, "signals", "Signals", **lists, shunned=shunned, limits=patterns)


ROUTES: Routes = [("", front_page, "index"), ("signals/", signals, "signals")]
