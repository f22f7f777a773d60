"""Which notifications go where, and when."""

from typing import Any

from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import preferences
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.serializers import (
    Answer,
    Body,
    Boolean,
    Choice,
    Json,
    OpenEnum,
    Text,
    example,
)
from games.notifications import outbox
from games.services import friendships


def time_of_day() -> Text:
    form = RegexValidator(preferences.TIME_OF_DAY, gettext_lazy("Write a time such as 07:30."))
    return Text(validators=[form], help_text="HH:MM, in your time zone.")


class ChannelChanges(Body):
    def get_fields(self) -> dict[str, Any]:
        return {channel: Boolean(required=False) for channel in preferences.CHANNELS}


class ChannelChangesByType(Body):
    def get_fields(self) -> dict[str, Any]:
        return {kind: ChannelChanges(required=False) for kind in preferences.TYPES}


class QuietHours(Body):
    start = time_of_day()
    end = time_of_day()


class Digest(Body):
    at = time_of_day()


@example(channels={"your_turn": {"email": False}}, quiet_hours={"start": "22:00", "end": "07:30"})
class PreferenceChanges(Body):
    channels = ChannelChangesByType(required=False)
    quiet_hours = QuietHours(required=False, allow_null=True, help_text="Null turns them off.")
    digest = Digest(required=False, allow_null=True, help_text="Null turns it off.")
    contact = Choice(
        preferences.CONTACTS,
        required=False,
        help_text="With `friends`, only friends invite you by name, and you see only their chat.",
    )


@example(
    channels={"your_turn": {"email": False, "webhook": True, "push": True}},
    quiet_hours={"start": "22:00", "end": "07:30"},
    digest=None,
    contact="everyone",
)
class Preferences(Answer):
    channels = serializers.DictField(
        child=serializers.DictField(child=serializers.BooleanField()),
        help_text="By type, then by channel. The inbox gets every type.",
    )
    quiet_hours = serializers.DictField(child=serializers.CharField(), allow_null=True)
    digest = serializers.DictField(child=serializers.CharField(), allow_null=True)
    contact = OpenEnum(preferences.CONTACTS)


class PreferencesEndpoint(Endpoint):
    @operation("get_preferences", scope="read", answers={200: Preferences})
    def get(self, request: Request) -> Response:
        """How and when you are notified."""
        return Response(preferences.of(self.user))

    @operation(
        "change_preferences", scope="account", body=PreferenceChanges, answers={200: Preferences}
    )
    def patch(self, request: Request, body: Json) -> Response:
        """Change your preferences. Types and channels that you leave out stay as they are."""
        contact = body.pop("contact", None)
        outbox.change_preferences(self.user, body)
        if contact:
            friendships.choose_contact(self.user, contact)
        return Response(preferences.of(self.user))
