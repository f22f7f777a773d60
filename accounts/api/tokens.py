"""Making, listing and revoking one's tokens."""

from typing import cast
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, operation
from accounts.auth import tokens
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Answer, Body, Choice, Json, OpenEnum, Text, example
from accounts.models import Token
from accounts.services import personal_tokens

SAMPLE = {
    "id": "0b9a3f52-6c1d-4e8a-b7f4-2d5c8e1a9f30",
    "name": "My bot",
    "scopes": ["read", "play"],
    "current": False,
    "created_at": "2027-01-07T18:30:00Z",
    "used_at": "2027-01-07T18:30:00Z",
    "expires_at": "2027-07-06T18:30:00Z",
}


@example(name="My bot", scopes=["read", "play"])
class TokenRequest(Body):
    name = Text(max_length=personal_tokens.MAX_NAME_LENGTH)
    scopes = serializers.ListField(child=Choice(tokens.SCOPES), min_length=1, max_length=16)


@example(**SAMPLE)
class ListedToken(Answer):
    id = serializers.CharField()
    name = serializers.CharField(allow_null=True, help_text="Null if it came from logging in.")
    scopes = serializers.ListField(child=OpenEnum(tokens.SCOPES))
    current = serializers.BooleanField(help_text="Whether this request carried it.")
    created_at = serializers.DateTimeField()
    used_at = serializers.DateTimeField(help_text="To within an hour. At first, `created_at`.")
    expires_at = serializers.DateTimeField(help_text="Each use moves this to 180 days ahead.")


@example(**SAMPLE, token="kariba_…")  # noqa: S106
class NewToken(ListedToken):
    token = serializers.CharField(help_text="It is not shown again.")


def token_view(token: Token, current: object) -> Json:
    return {
        "id": token.id,
        "name": token.name or None,
        "scopes": token.scopes.split(),
        "current": token == current,
        "created_at": token.created_at,
        "used_at": token.used_at,
        "expires_at": tokens.expiry_of(token),
    }


class TokensEndpoint(Endpoint):
    @operation("list_tokens", scope="account", query=PageQuery, answers={200: page_of(ListedToken)})
    def get(self, request: Request, query: Json) -> Response:
        """Your personal tokens and those from logging in, newest first."""
        rows = personal_tokens.of(self.user)
        return page(request, query, rows, lambda token: token_view(token, request.auth))

    @operation("create_token", scope="account", body=TokenRequest, answers={201: NewToken})
    def post(self, request: Request, body: Json) -> Response:
        """Make a personal token, with no scope that the calling token lacks."""
        secret, token = personal_tokens.create(self.user, **body, by=cast(Token, request.auth))
        return Response({**token_view(token, request.auth), "token": secret}, 201)


class TokenEndpoint(Endpoint):
    @operation("revoke_token", scope="account")
    def delete(self, request: Request, token_id: UUID) -> None:
        """End one of your tokens."""
        personal_tokens.revoke(self.user, token_id)
