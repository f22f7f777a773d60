"""What the frame of every page shows. Each is looked up only if a template asks."""

from functools import cache

from django.http import HttpRequest

from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from kariba_site.moderation import operations


def frame(request: HttpRequest) -> Json:
    def my_turns() -> int:
        user = getattr(request, "user", None)
        return selectors.my_matches(user, "active", True).count() if isinstance(user, User) else 0

    return {"my_turns": cache(my_turns), "site_notice": cache(operations.notice)}
