"""What the frame of every page shows. Each is looked up only if a template asks."""

from functools import cache

from django.http import HttpRequest

from accounts import restrictions
from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from kariba_site.moderation import site_tools


def frame(request: HttpRequest) -> Json:
    user = getattr(request, "user", None)

    def playing() -> bool:
        return isinstance(user, User) and not restrictions.applies(user, "suspended")

    def my_turns() -> int:
        return selectors.turns_waiting(user) if isinstance(user, User) else 0

    return {
        "playing": playing,
        "my_turns": cache(my_turns),
        "site_notice": cache(site_tools.notice),
    }
