"""How the API shows the caller's own account."""

from django.conf import settings
from rest_framework import serializers

from accounts.lib.api.serializers import Answer, Json, Text, example
from accounts.models import User


@example(
    id="5d0f6c1e-8f5b-4f0e-9a57-0c7d4a1b2e93",
    username="ana",
    animal=3,
    is_bot=False,
    is_child=False,
    email=None,
    email_verified=False,
    language="en",
    time_zone="Europe/Sofia",
    joined_at="2027-01-07T18:30:00Z",
)
class Me(Answer):
    id = serializers.CharField()
    username = serializers.CharField()
    animal = serializers.IntegerField(help_text="The one that stands for you, 1 to 8.")
    is_bot = serializers.BooleanField()
    is_child = serializers.BooleanField(help_text="A guardian looks after this account.")
    email = serializers.CharField(allow_null=True)
    email_verified = serializers.BooleanField()
    language = serializers.CharField()
    time_zone = serializers.CharField()
    joined_at = serializers.DateTimeField()


def username_field(*, required: bool = True) -> Text:
    rules = "3 to 30 letters, digits, `_`, `.` or `-`; no mix of Latin, Cyrillic and Greek."
    return Text(required=required, max_length=150, help_text=rules)


def me_view(user: User) -> Json:
    return {
        "id": user.id,
        "username": user.username,
        "animal": user.animal,
        "is_bot": user.is_bot,
        "is_child": user.is_child,
        "email": user.email or None,
        "email_verified": user.email_verified,
        "language": user.language or settings.LANGUAGE_CODE,
        "time_zone": user.time_zone,
        "joined_at": user.joined_at,
    }
