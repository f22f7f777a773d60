"""The analysis on the replay page: a chart, and the moves that mattered most."""

from itertools import accumulate
from uuid import UUID

from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.models import User
from games import selectors, wording
from games.analysis import services
from games.engine.payloads import Json
from kariba_site.web.charts import Chart, Series, line_chart
from kariba_site.web.pages import FORM, Request, page


@page(FORM, operation="get_analysis")
def panel(request: Request, match_id: UUID) -> HttpResponse:
    """The analysis part of the replay page. A POST starts the work, and a GET shows progress."""
    if request.method == "POST":
        services.ask_for(request.user, match_id)
    if "HX-Request" not in request.headers:
        return HttpResponseRedirect(f"/matches/{match_id}/replay#analysis")
    shown = context(request.user, selectors.view_for(request.user, match_id))
    return render(request, "web/replay/_analysis.html", shown)


def context(user: User, match: Json) -> Json:
    found = services.find(user, match["id"])
    analysis = found and services.analysis_view(found)
    if not (analysis and analysis["moves"]):
        return {"match": match, "analysis": analysis}
    by_turn = {move["turn"]: move for move in analysis["moves"]}
    return {
        "match": match,
        "analysis": analysis,
        "losses": _chart(match, analysis["moves"]),
        "key_moves": [_key_move(match, by_turn[turn]) for turn in analysis["key_turns"]],
    }


def _chart(match: Json, moves: list[Json]) -> Chart:
    series = []
    for seat in range(len(match["seats"])):
        own = (move["cards"] if move["seat"] == seat else 0 for move in moves)
        series.append(
            Series(wording.name_of(match, seat), [round(x) for x in accumulate(own, initial=0)])
        )
    facts = {"scores": wording.scores(match, [each.values[-1] for each in series])}
    description = _("Cards gained or lost against the bot's choices. In all: %(scores)s.") % facts
    return line_chart(series, description, _("First move"), _("Last move"))


def _key_move(match: Json, move: Json) -> Json:
    return {
        "turn": move["turn"],
        "name": wording.name_of(match, move["seat"]),
        "played": wording.cards_played(move["played"]),
        "planned": move.get("planned", False),
        "best": wording.cards_played(move["best"]),
        "lost": -move["cards"],
    }
