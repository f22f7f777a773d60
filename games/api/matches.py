"""Finding, creating and joining matches."""

from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api import idempotency, paging
from accounts.api.endpoint import Endpoint, operation
from accounts.api.shapes import Json
from games import selectors
from games.api import answers, requests
from games.engine.settings import Settings
from games.services import lobby

MatchPage = paging.page_of(answers.MatchSummary)


class MatchesEndpoint(Endpoint):
    @operation(
        "list_matches", scope="read", query=requests.MyMatchesQuery, answers={200: MatchPage}
    )
    def get(self, request: Request, query: Json) -> Response:
        """Your matches: your own turns first, nearest deadline first."""
        matches = selectors.my_matches(
            self.user, query.get("status"), query.get("my_turn"), query.get("updated_since")
        )
        return paging.page(request, query, matches, lambda each: selectors.summary(each, self.user))

    @operation(
        "create_match",
        scope="play",
        body=requests.NewMatch,
        answers={201: answers.Match},
        errors=["idempotency_key_reused"],
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Create a match, and take seat 0."""
        entropy, _, bots = body.pop("entropy"), body.pop("invite"), body.pop("bots")
        match_id = idempotency.once(
            request, lambda: lobby.create(self.user, Settings(**body), entropy, bots).match.id
        )
        view = selectors.view_for(self.user, match_id)
        return Response(view, 201, headers={"Location": f"{request.path}/{match_id}"})


class LobbyEndpoint(Endpoint):
    @operation("list_lobby", scope="read", query=paging.PageQuery, answers={200: MatchPage})
    def get(self, request: Request, query: Json) -> Response:
        """Public matches with a free seat, oldest first."""
        matches = selectors.lobby()
        return paging.page(request, query, matches, lambda each: selectors.summary(each, self.user))


class InviteEndpoint(Endpoint):
    @operation("get_invite", scope="read", answers={200: answers.Match}, errors=["not_found"])
    def get(self, request: Request, code: str) -> Response:
        """The waiting match that a join code opens, as a watcher sees it."""
        return Response(selectors.invite_view(code))


class JoinEndpoint(Endpoint):
    @operation(
        "join_match",
        scope="play",
        body=requests.Joining,
        answers={200: answers.Match},
        errors=["not_found", "match_full", "match_not_active"],
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Take the lowest free seat.

        A private match needs its `code`. The last seat starts the match. Joining twice changes
        nothing.
        """
        table = lobby.join(self.user, match_id, body["code"] or "", body["entropy"])
        return Response(selectors.own_view(table, self.user))


class LeaveEndpoint(Endpoint):
    @operation(
        "leave_match",
        scope="play",
        answers={200: answers.Match},
        errors=["not_found", "match_started"],
    )
    def post(self, request: Request, match_id: UUID) -> Response:
        """Give up your seat before the start. If the creator leaves, the match is aborted."""
        table = lobby.leave(self.user, match_id)
        return Response(selectors.own_view(table, self.user))
