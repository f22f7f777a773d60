"""Endpoints that open and change an account. They are here because both touch matches."""

from django.conf import settings
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.auth import PROOF_ERRORS, SignedIn, code_field, password_field, signed_in
from accounts.api.me import Me, me_view, username_field
from accounts.api_base.endpoint import Endpoint, operation
from accounts.auth import tokens
from accounts.lib.api.serializers import Body, Choice, Email, Integer, Json, Text, example
from accounts.models import ANIMAL_COUNT
from accounts.services.profile import check_time_zone
from kariba_site.users import profile, registration


@example(username="ana", password="zebras-drink-at-dusk")  # noqa: S106
class Registration(Body):
    username = username_field()
    password = password_field()
    email = Email(required=False, allow_blank=True, allow_null=True)
    code = code_field("A waiting match's, a club's or the operator's. Ignored where open to all.")


@example(language="bg", time_zone="Europe/Sofia")
class MeChanges(Body):
    username = username_field(required=False)
    animal = Integer(required=False, min_value=1, max_value=ANIMAL_COUNT)
    email = Email(required=False, allow_blank=True, allow_null=True)
    language = Choice([code for code, _ in settings.LANGUAGES], required=False)
    time_zone = Text(required=False, max_length=64, help_text="A name from the IANA database.")
    password = password_field(required=False)
    code = code_field()

    def validate_email(self, address: str | None) -> str:
        return address or ""

    def validate_time_zone(self, name: str) -> str:
        return check_time_zone(name)


class RegisterEndpoint(Endpoint):
    @operation(
        "register", scope=None, body=Registration, answers={201: SignedIn}, errors=["forbidden"]
    )
    def post(self, request: Request, body: Json) -> Response:
        """Open an account. `registration` in `GET /server` says who may."""
        user = registration.register(**{name: value or "" for name, value in body.items()})
        return Response(signed_in(user), 201)


class MeEndpoint(Endpoint):
    @operation("get_me", scope="read", answers={200: Me})
    def get(self, request: Request) -> Response:
        """Your account."""
        return Response(me_view(self.user))

    @operation("change_me", scope="account", body=MeChanges, answers={200: Me}, errors=PROOF_ERRORS)
    def patch(self, request: Request, body: Json) -> Response:
        """Change your account. Fields that you leave out stay as they are.

        Another `email` needs your present `password`, and `code` if you have a second factor,
        unless this token comes from logging in within the last five minutes.
        A name that you give up is kept from others for 90 days.
        """
        profile.update(self.user, **body, just_signed_in=tokens.is_from_recent_login(request.auth))
        return Response(me_view(self.user))
