"""The fields that say who made a webhook or a push subscription."""

from rest_framework import serializers

from accounts.lib.api.serializers import Answer, Json, OpenEnum
from games.notifications import origins

SAMPLE_ORIGIN: Json = {
    "origin": "app",
    "app_id": "9b1c0d7e5a3f4c6d8e2f1a0b3c4d5e6f",
    "app_name": "Pocket Waterhole",
}


class WithOrigin(Answer):
    origin = OpenEnum(
        origins.ORIGINS,
        help_text="Who made it. One from an app or a token ends with that grant or token.",
    )
    app_id = serializers.CharField(allow_null=True)
    app_name = serializers.CharField(allow_null=True)
