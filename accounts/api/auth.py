"""Getting a token, and giving it up."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import passwords, services, tokens
from accounts.api.endpoint import Endpoint, operation
from accounts.api.me import Me, me_view, username_field
from accounts.api.shapes import Answer, Body, Email, Json, Text, example
from accounts.models import User


def password_field() -> Text:
    return Text(max_length=passwords.MAX_LENGTH, trim_whitespace=False, allow="\t")


def code_field(help_text: str) -> Text:
    return Text(
        required=False, allow_blank=True, allow_null=True, max_length=64, help_text=help_text
    )


@example(username="ana", password="zebras-drink-at-dusk")  # noqa: S106
class Registration(Body):
    username = username_field()
    password = password_field()
    email = Email(required=False, allow_blank=True, allow_null=True)
    code = code_field("An invitation's code. Ignored where anyone may register.")


@example(username="ana", password="zebras-drink-at-dusk")  # noqa: S106
class Credentials(Body):
    username = Text(max_length=254, help_text="Your name, or your confirmed email address.")
    password = password_field()
    code = code_field("A second factor. Ignored for an account that has none.")


@example(token="kariba_…", expires_at="2027-07-06T18:30:00Z", user=Me.sample)  # noqa: S106
class SignedIn(Answer):
    token = serializers.CharField()
    expires_at = serializers.DateTimeField(help_text="Each use moves this to 180 days ahead.")
    user = Me()


def signed_in(user: User) -> Json:
    secret, token = tokens.issue(user)
    return {"token": secret, "expires_at": tokens.expiry_of(token), "user": me_view(user)}


class RegisterEndpoint(Endpoint):
    @operation("register", scope=None, body=Registration, answers={201: SignedIn})
    def post(self, request: Request, body: Json) -> Response:
        """Open an account."""
        user = services.register(body["username"], body["password"], body.get("email") or "")
        return Response(signed_in(user), 201)


class LoginEndpoint(Endpoint):
    @operation(
        "log_in",
        scope=None,
        body=Credentials,
        answers={200: SignedIn},
        errors=["invalid_credentials"],
    )
    def post(self, request: Request, body: Json) -> Response:
        """Get a new token. Your other tokens keep working."""
        return Response(signed_in(services.log_in(body["username"], body["password"])))


class LogoutEndpoint(Endpoint):
    @operation("log_out", scope="read", answers={204: None})
    def post(self, request: Request) -> Response:
        """End this token, and no other."""
        request.auth.delete()
        return Response(status=204)
