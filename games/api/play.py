"""Endpoints of a match under way: its view, moves, log and record, resigning and aborting."""

import hashlib
from uuid import UUID

from django.http import HttpResponse
from django.utils.http import parse_etags
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api import pagination
from accounts.lib.api.codec import to_json
from accounts.lib.api.serializers import Json
from games import selectors
from games.api import requests, responses
from games.api.responses import THE_VIEW
from games.engine.cards import Animal
from games.engine.events import Move
from games.services import endings, play

NOT_NOW = ["not_found", "match_not_active"]
ETAG_HEADERS = [
    OpenApiParameter("If-None-Match", str, "header", description="The `ETag` that you hold."),
    OpenApiParameter("ETag", str, "header", response=[200, 304]),
]


def with_etag(request: Request, view: Json) -> HttpResponse:
    """Answers with `view`, or with 304 if the caller holds it already."""
    body = to_json(view)
    etag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
    # A proxy that compresses answers marks their tags as weak.
    if {etag, f"W/{etag}", "*"} & set(parse_etags(request.headers.get("If-None-Match", ""))):
        return Response(status=304, headers={"ETag": etag})
    return HttpResponse(body, "application/json", headers={"ETag": etag})


class MatchEndpoint(Endpoint):
    @operation(
        "get_match", scope="read", answers={200: responses.Match, 304: None}, headers=ETAG_HEADERS
    )
    def get(self, request: Request, match_id: UUID) -> HttpResponse:
        """The match as you may see it."""
        return with_etag(request, selectors.view_for(self.user, match_id))


class MovesEndpoint(Endpoint):
    @operation(
        "make_move",
        scope="play",
        body=requests.NewMove,
        answers={201: responses.Match, 200: responses.Match},
        errors=["match_not_active", "stale_turn", "not_your_turn", "illegal_move"],
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> HttpResponse:
        """Make a move.

        201 means that it is stored on disk. Sending it again gives 200, and adds nothing.
        """
        move = Move(Animal(body["animal"]), body["count"], body["from_open"])
        table, is_new = play.play(self.user, match_id, body["turn"], move)
        view = to_json(selectors.own_view(table, self.user))
        return HttpResponse(view, "application/json", 201 if is_new else 200)


class SeenEndpoint(Endpoint):
    @operation("mark_seen", scope="play", body=requests.Seen, answers=THE_VIEW)
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Note how far you have looked, for all your devices. It never moves back."""
        table = play.mark_seen(self.user, match_id, body.get("seq"))
        return Response(selectors.own_view(table, self.user))


class EventsEndpoint(Endpoint):
    @operation(
        "list_events",
        scope="read",
        query=requests.EventsQuery,
        answers={200: pagination.page_of(responses.Event)},
    )
    def get(self, request: Request, match_id: UUID, query: Json) -> Response:
        """The log as you may see it, oldest first."""
        after, limit = query["after"], query["limit"]
        found = selectors.events_for(self.user, match_id, after, limit + 1)
        url = pagination.url_with(request, after=after + limit) if len(found) > limit else None
        return Response({"results": found[:limit], "next": url})


class RecordEndpoint(Endpoint):
    @operation(
        "get_record", scope="read", answers={200: responses.Record}, errors=["match_not_finished"]
    )
    def get(self, request: Request, match_id: UUID) -> Response:
        """The games that were played to their end, for `kariba replay` to check."""
        return Response(selectors.record_for(self.user, match_id))


class ResignEndpoint(Endpoint):
    @operation("resign", scope="play", answers=THE_VIEW, errors=NOT_NOW)
    def post(self, request: Request, match_id: UUID) -> Response:
        """Forfeit your seat. If two or more play on, a stand-in plays your cards."""
        return Response(selectors.own_view(endings.resign(self.user, match_id), self.user))


class AbortEndpoint(Endpoint):
    @operation("offer_abort", scope="play", answers=THE_VIEW, errors=NOT_NOW)
    def post(self, request: Request, match_id: UUID) -> Response:
        """Agree to end the match with no result.

        It ends once every person who still plays has agreed. The offers lapse when someone who
        has not agreed makes a move, or anyone forfeits.
        """
        return Response(selectors.own_view(endings.offer_abort(self.user, match_id), self.user))

    @operation("withdraw_abort", scope="play", answers=THE_VIEW, errors=NOT_NOW)
    def delete(self, request: Request, match_id: UUID) -> Response:
        """Take back your offer to abort."""
        return Response(selectors.own_view(endings.withdraw_abort(self.user, match_id), self.user))


class DeclineAbortEndpoint(Endpoint):
    @operation("decline_abort", scope="play", answers=THE_VIEW, errors=NOT_NOW)
    def post(self, request: Request, match_id: UUID) -> Response:
        """Refuse to abort, which ends every offer. With no offer, nothing changes."""
        return Response(selectors.own_view(endings.decline_abort(self.user, match_id), self.user))
