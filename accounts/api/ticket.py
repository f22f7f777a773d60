"""The endpoint that issues stream tickets, and authentication by one."""

from typing import Any, cast

from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, operation
from accounts.auth import tickets
from accounts.lib.api.serializers import Answer, example
from accounts.models import Token, User


@example(ticket="5f0c….1vYk2a.Qm…", expires_at="2027-01-07T18:31:00Z")
class Ticket(Answer):
    ticket = serializers.CharField()
    expires_at = serializers.DateTimeField(help_text="A stream that is open by then stays open.")


class TicketEndpoint(Endpoint):
    @operation("create_ticket", scope="read", answers={201: Ticket})
    def post(self, request: Request) -> Response:
        """Get a ticket, for a client that cannot send a header to a stream.

        Add it as `?ticket=`. It opens streams for a minute, and nothing else.
        """
        expires_at = timezone.now().replace(microsecond=0) + tickets.LIFETIME
        ticket = tickets.issue(cast(Token, request.auth))
        return Response({"ticket": ticket, "expires_at": expires_at}, 201)


class TicketAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        if not (ticket := request.query_params.get("ticket")):
            return None
        token = tickets.use(ticket)
        return token.user, token


class TicketScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TicketAuthentication
    name = "ticket"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "query", "name": "ticket"}
