"""Changing a password, and resetting a forgotten one."""

from typing import cast

from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.auth import PROOF_ERRORS, Proof, password_field
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import Body, Email, Json, Text, example
from accounts.models import Token
from accounts.services import password_change, password_reset


@example(password="zebras-drink-at-dusk", new_password="mice-chase-elephants")  # noqa: S106
class PasswordChange(Proof):
    new_password = password_field()


@example(email="ana@example.com")
class ResetRequest(Body):
    email = Email()


@example(key="5d0f6c1e8f5b4f0e9a570c7d4a1b2e93.1vQm2c.…", password="mice-chase-elephants")  # noqa: S106
class PasswordReset(Body):
    key = Text(max_length=200, help_text="The last path segment of the link in the mail.")
    password = password_field()


class PasswordEndpoint(Endpoint):
    @operation("change_password", scope="account", body=PasswordChange, errors=PROOF_ERRORS)
    def post(self, request: Request, body: Json) -> None:
        """Change your password. Your other tokens, your sessions and all apps' grants end."""
        password_change.change_password(self.user, **body, keep=cast(Token, request.auth))


class ResetRequestEndpoint(Endpoint):
    @operation("request_password_reset", scope=None, body=ResetRequest, answers={202: None})
    def post(self, request: Request, body: Json) -> Response:
        """Ask for a mail that resets your password.

        It goes only to a confirmed address. The answer is the same whether or not there is one.
        """
        password_reset.request_link(body["email"])
        return Response(status=202)


class ResetEndpoint(Endpoint):
    @operation("reset_password", scope=None, body=PasswordReset)
    def post(self, request: Request, body: Json) -> None:
        """Set a new password. The key works once, for an hour. Every token and session ends."""
        password_reset.reset_password(**body)
