"""Endpoints for logging in and out."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.me import Me, me_view
from accounts.api_base.endpoint import Endpoint, operation
from accounts.auth import passwords, tokens
from accounts.lib.api.serializers import Answer, Body, Json, Text, example
from accounts.models import User
from accounts.services import sign_in

PROOF_ERRORS = ["invalid_credentials", "mfa_required"]


def password_field(*, required: bool = True) -> Text:
    return Text(
        required=required, max_length=passwords.MAX_LENGTH, trim_whitespace=False, allow="\t"
    )


def code_field(help_text: str = "Your second factor, if you have one.") -> Text:
    return Text(
        required=False, allow_blank=True, allow_null=True, max_length=64, help_text=help_text
    )


@example(username="ana", password="zebras-drink-at-dusk")  # noqa: S106
class Credentials(Body):
    username = Text(max_length=254, help_text="Your name, or your confirmed email address.")
    password = password_field()
    code = code_field()


@example(password="zebras-drink-at-dusk")  # noqa: S106
class Proof(Body):
    password = password_field()
    code = code_field()


@example(token="kariba_…", expires_at="2027-07-06T18:30:00Z", user=Me.sample)  # noqa: S106
class SignedIn(Answer):
    token = serializers.CharField()
    expires_at = serializers.DateTimeField(help_text="Each use moves this to 180 days ahead.")
    user = Me()


def signed_in(user: User) -> Json:
    secret, token = sign_in.issue_token(user)
    return {"token": secret, "expires_at": tokens.expiry_of(token), "user": me_view(user)}


class LoginEndpoint(Endpoint):
    @operation("log_in", scope=None, body=Credentials, answers={200: SignedIn}, errors=PROOF_ERRORS)
    def post(self, request: Request, body: Json) -> Response:
        """Get a new token. Your other tokens keep working."""
        user = sign_in.log_in(body["username"], body["password"], body.get("code"))
        return Response(signed_in(user))


class LogoutEndpoint(Endpoint):
    @operation("log_out", scope="read")
    def post(self, request: Request) -> None:
        """End this token, and no other."""
        request.auth.delete()
