"""Endpoints for inviting people, by name or by code, and for the host's other powers."""

from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base import idempotency
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Body, Choice, Integer, Json, Text, example
from games import selectors
from games.api.responses import THE_VIEW
from games.bots import levels
from games.services import invitations, lobby

TOO_LATE = ["not_found", "match_started", "match_not_active"]


@example(username="бобо")
class Guest(Body):
    username = Text(max_length=150)


@example(level="normal")
class BotLevel(Body):
    level = Choice(list(levels.LEVELS), default="normal")
    seat = Integer(min_value=0, required=False, help_text="Default: every free seat.")


class InviteEndpoint(Endpoint):
    @operation(
        "invite", scope="play", body=Guest, answers=THE_VIEW, errors=[*TOO_LATE, "match_full"]
    )
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Reserve a free seat for someone, and tell them."""
        table = invitations.invite(self.user, match_id, body["username"])
        return Response(selectors.own_view(table, self.user))


class RemoveEndpoint(Endpoint):
    @operation("remove_player", scope="play", body=Guest, answers=THE_VIEW, errors=TOO_LATE)
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Withdraw an invitation, or remove a player.

        A removed player cannot come back unless you invite them.
        """
        table = invitations.remove(self.user, match_id, body["username"])
        return Response(selectors.own_view(table, self.user))


class BotsEndpoint(Endpoint):
    @operation("fill_with_bots", scope="play", body=BotLevel, answers=THE_VIEW, errors=TOO_LATE)
    def post(self, request: Request, match_id: UUID, body: Json) -> Response:
        """Put a bot in one free seat, or in all of them. Reserved seats stay reserved."""
        table = lobby.fill_with_bots(self.user, match_id, body["level"], body.get("seat"))
        return Response(selectors.own_view(table, self.user))


class CodeEndpoint(Endpoint):
    @operation(
        "replace_code",
        scope="play",
        answers=THE_VIEW,
        errors=TOO_LATE,
        headers=[idempotency.KEY_HEADER],
    )
    def post(self, request: Request, match_id: UUID) -> Response:
        """Get a new join code and link. The old ones stop working."""
        idempotency.once(request, lambda: invitations.replace_code(self.user, match_id).match.id)
        return Response(selectors.view_for(self.user, match_id))


class PreviewEndpoint(Endpoint):
    @operation("get_invite", scope="read", answers=THE_VIEW)
    def get(self, request: Request, code: str) -> Response:
        """The waiting match that a join code opens, as a watcher sees it."""
        return Response(selectors.invite_view(code, self.user))
