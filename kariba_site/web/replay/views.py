"""The replay page, the frames that its script fetches, and the record."""

from uuid import UUID

from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from games import selectors
from games.engine.errors import MatchNotFinished
from games.replays import Replay
from kariba_site.web.pages import Request, page
from kariba_site.web.replay import analysis, scenes


@page(operation="list_events")
def replay(request: Request, match_id: UUID) -> HttpResponse:
    try:
        played = Replay(request.user, match_id)
    except MatchNotFinished:
        return HttpResponseRedirect(f"/matches/{match_id}")
    context = scenes.whole(played) | analysis.context(request.user, played.match)
    if played.steps:
        index = _asked_for(request, played)
        context |= scenes.scene(played, index) | scenes.controls(played, index)
    return render(request, "web/replay/replay.html", context)


@page(operation="list_events")
def frame(request: Request, match_id: UUID) -> HttpResponse:
    played = Replay(request.user, match_id)
    scene = scenes.scene(played, _asked_for(request, played))
    return render(request, "web/replay/_frame.html", scene)


@page(operation="get_record")
def record(request: Request, match_id: UUID) -> HttpResponse:
    written = selectors.record_for(request.user, match_id)
    response = JsonResponse(written, json_dumps_params={"ensure_ascii": False})
    saved_as = content_disposition_header(True, f"kariba-{match_id}.json")
    response["Content-Disposition"] = str(saved_as)
    return response


def _asked_for(request: Request, played: Replay) -> int:
    """The step that the URL names: after the move `?turn=N`, or the deal of `?game=N`."""
    turn, game = request.GET.get("turn"), request.GET.get("game") or "1"
    try:
        return scenes.addresses(played).index(f"?turn={turn}" if turn else f"?game={game}")
    except ValueError:
        raise Refusal("not_found", _("This match has no such move.")) from None
