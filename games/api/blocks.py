"""Endpoints for blocking people."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Answer, Json, example
from accounts.models import Block
from games.services import blocking


@example(user_id="c51e07a2-94d3-4b6f-8a10-3f7d2e9b6c45", username="бобо", at="2027-01-07T18:30:00Z")
class BlockedUser(Answer):
    user_id = serializers.CharField()
    username = serializers.CharField()
    at = serializers.DateTimeField()


def block_view(block: Block) -> Json:
    return {"user_id": block.blocked_id, "username": block.blocked.username, "at": block.created_at}


class BlocksEndpoint(Endpoint):
    @operation("list_blocks", scope="read", query=PageQuery, answers={200: page_of(BlockedUser)})
    def get(self, request: Request, query: Json) -> Response:
        """Those whom you have blocked, newest first."""
        return page(request, query, blocking.made_by(self.user), block_view)


class BlockEndpoint(Endpoint):
    @operation("block_user", scope="chat")
    def put(self, request: Request, username: str) -> None:
        """Block someone.

        Neither of you can then invite or join the other, or sees their chat. Open invitations
        between you are cancelled, a friendship ends, and matches under way go on.
        """
        blocking.block(self.user, username)

    @operation("unblock_user", scope="chat")
    def delete(self, request: Request, username: str) -> None:
        """Lift your block. If they have blocked you too, theirs stays."""
        blocking.unblock(self.user, username)
