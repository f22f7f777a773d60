"""The caller's own account."""

import zoneinfo
from functools import cache

from django.conf import settings
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import services
from accounts.api.endpoint import Endpoint, operation
from accounts.api.shapes import Answer, Body, Choice, Email, Json, Text, example
from accounts.models import User

time_zones = cache(zoneinfo.available_timezones)


@example(
    id="5d0f6c1e-8f5b-4f0e-9a57-0c7d4a1b2e93",
    username="ana",
    email=None,
    email_verified=False,
    language="en",
    time_zone="Europe/Sofia",
    joined_at="2027-01-07T18:30:00Z",
)
class Me(Answer):
    id = serializers.CharField()
    username = serializers.CharField()
    email = serializers.CharField(allow_null=True)
    email_verified = serializers.BooleanField()
    language = serializers.CharField()
    time_zone = serializers.CharField()
    joined_at = serializers.DateTimeField()


def username_field(*, required: bool = True) -> Text:
    rules = "3 to 30 letters, digits, `_`, `.` or `-`; no mix of Latin, Cyrillic and Greek."
    return Text(required=required, max_length=150, help_text=rules)


@example(language="bg", time_zone="Europe/Sofia")
class MeChanges(Body):
    username = username_field(required=False)
    email = Email(required=False, allow_blank=True, allow_null=True)
    language = Choice([code for code, _ in settings.LANGUAGES], required=False)
    time_zone = Text(required=False, max_length=64, help_text="A name from the IANA database.")

    def validate_email(self, address: str | None) -> str:
        return address or ""

    def validate_time_zone(self, name: str) -> str:
        if name not in time_zones() or name == "localtime":
            raise serializers.ValidationError("Name a zone such as Europe/Sofia.", "unknown")
        return name


def me_view(user: User) -> Json:
    return {
        "id": user.id,
        "username": user.username,
        "email": user.email or None,
        "email_verified": user.email_verified,
        "language": user.language or settings.LANGUAGE_CODE,
        "time_zone": user.time_zone,
        "joined_at": user.joined_at,
    }


class MeEndpoint(Endpoint):
    @operation("get_me", scope="read", answers={200: Me})
    def get(self, request: Request) -> Response:
        """Your account."""
        return Response(me_view(self.user))

    @operation("change_me", scope="account", body=MeChanges, answers={200: Me})
    def patch(self, request: Request, body: Json) -> Response:
        """Change your account. Fields that you leave out stay as they are."""
        services.update_profile(self.user, **body)
        return Response(me_view(self.user))
