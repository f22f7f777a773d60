"""Endpoints for listing, finding, creating, joining and leaving matches."""

from functools import partial
from uuid import UUID

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api import pagination
from accounts.lib.api.serializers import Json
from games import people, selectors
from games.api import my_matches, requests, responses
from games.api.responses import THE_VIEW, MatchPage
from games.engine.settings import Settings
from games.models import Match
from games.ratings.selectors import player_named
from games.services import creation, lobby, pairing


class MatchesEndpoint(Endpoint):
    @operation(
        "list_matches",
        scope="read",
        query=requests.MyMatchesQuery,
        answers={200: my_matches.MyMatchPage},
        errors=["not_found"],
    )
    def get(self, request: Request, query: Json) -> Response:
        """Your matches and invitations: your own turns first, nearest deadline first.

        With `updated_since`, a match that you have left comes once more, with `you` null.
        """
        status, my_turn = query.get("status"), query.get("my_turn")
        other = player_named(query["with"], self.user) if query.get("with") else None

        def shared(matches: QuerySet[Match]) -> QuerySet[Match]:
            return people.shared_with(other, matches) if other else matches

        if since := query.get("updated_since"):
            is_narrowed = status or other or my_turn is not None
            among = (
                shared(selectors.my_matches(self.user, status, my_turn)) if is_narrowed else None
            )
            parts, show = [selectors.changes(self.user, since, among)], selectors.change_summary
        else:
            parts = [*map(shared, selectors.my_matches_in_parts(self.user, status, my_turn))]
            show = selectors.summary
        rows = partial(my_matches.rows, user=self.user, summary=show, expand="expand" in query)
        return pagination.page_at_once(request, query, parts[0], rows, parts[1:])

    @operation(
        "create_match",
        scope="play",
        body=requests.NewMatch,
        answers={201: responses.Match},
        errors=["not_found"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Create a match, and take seat 0."""
        seating = {name: body.pop(name) for name in ("entropy", "bots", "invite", "club")}
        match_id = idempotency.once(
            request, lambda: creation.create(self.user, Settings(**body), **seating).match.id
        )
        view = selectors.view_for(self.user, match_id)
        return Response(view, 201, headers={"Location": f"{request.path}/{match_id}"})


class LobbyEndpoint(Endpoint):
    @operation("list_lobby", scope="read", query=requests.LobbyQuery, answers={200: MatchPage})
    def get(self, request: Request, query: Json) -> Response:
        """Public matches with a free seat, oldest first."""
        wanted = {name: value for name, value in query.items() if name not in ("limit", "cursor")}
        matches = selectors.lobby(self.user, **wanted)
        return pagination.page(request, query, matches, partial(selectors.summary, user=self.user))


class WatchEndpoint(Endpoint):
    @operation("list_watch", scope="read", query=pagination.PageQuery, answers={200: MatchPage})
    def get(self, request: Request, query: Json) -> Response:
        """Public matches that are being played, newest first."""
        matches = selectors.to_watch(self.user)
        return pagination.page(request, query, matches, partial(selectors.summary, user=self.user))


class FindEndpoint(Endpoint):
    @operation(
        "find_match",
        scope="play",
        body=requests.Wishes,
        answers=THE_VIEW,
        errors=["not_found"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Join the oldest public match that fits, or open one.

        If you are waiting in one that fits already, you get that one.
        """
        entropy = body.pop("entropy")
        match_id = idempotency.once(request, lambda: pairing.find(self.user, body, entropy))
        return Response(selectors.view_for(self.user, match_id))


class RematchEndpoint(Endpoint):
    @operation(
        "rematch",
        scope="play",
        body=requests.Rematch,
        answers=THE_VIEW,
        errors=["match_not_finished", "match_full", "match_not_active"],
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Get the rematch of a match that is over.

        The first call creates it and invites the others. Their own call accepts. Once it has been
        aborted, the next call creates a new one.
        """
        rematch_id = pairing.rematch(self.user, match_id, body["entropy"])
        return Response(selectors.view_for(self.user, rematch_id))


class JoinEndpoint(Endpoint):
    @operation(
        "join_match",
        scope="play",
        body=requests.Joining,
        answers=THE_VIEW,
        errors=["match_full", "match_not_active"],
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Take the seat that is reserved for you, or the lowest free one.

        A private match needs its `code`. The last seat starts the match. Joining twice changes
        nothing.
        """
        table = lobby.join(self.user, match_id, body["code"] or "", body["entropy"])
        return Response(selectors.own_view(table, self.user))


class LeaveEndpoint(Endpoint):
    @operation(
        "leave_match",
        scope="play",
        body=requests.Leaving,
        answers=THE_VIEW,
        errors=["match_started"],
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Decline an invitation, or give up your seat before the start.

        If the creator leaves, the match is aborted.
        """
        table = lobby.leave(self.user, match_id, body.get("reason", ""))
        return Response(selectors.own_view(table, self.user))
