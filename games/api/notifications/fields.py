"""The field for where a webhook or a push goes."""

from typing import Any

from rest_framework import serializers

from accounts.lib.api.serializers import Text
from games.notifications.transports import addresses


class PublicUrl(Text):
    """A well-formed URL to post to. Where it leads is for the service to check."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(
            max_length=addresses.MAX_LENGTH, help_text="A public https address.", **kwargs
        )

    def run_validation(self, *args: Any, **kwargs: Any) -> Any:
        url = super().run_validation(*args, **kwargs)
        try:
            addresses.parse(url)
        except addresses.BadAddress as error:
            raise serializers.ValidationError(str(error), "bad_address") from None
        return url
