from typing import Any

from rest_framework import serializers

from accounts.lib.api.serializers import Text
from games.notifications.transports import addresses


class PublicUrl(Text):
    """A URL that the server will post to. It is checked here, before any transaction begins."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=2000, help_text="A public https address.", **kwargs)

    def run_validation(self, *args: Any, **kwargs: Any) -> Any:
        url = super().run_validation(*args, **kwargs)
        try:
            addresses.check(url)
        except addresses.BadAddress as error:
            raise serializers.ValidationError(str(error), "bad_address") from None
        return url
