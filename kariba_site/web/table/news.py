"""The latest events in words, each with the facts that its animation needs."""

from accounts.models import User
from games import selectors, wording
from games.engine.payloads import Json

FEWEST_EVENTS, MOST_EVENTS = 8, 40
# The table itself shows what these did.
UNLISTED = (
    *("match_created", "player_joined", "player_invited", "player_left"),
    *("game_started", "match_finished"),
)


def lines(user: User, view: Json, since: int) -> list[Json]:
    """Gives the latest events, oldest first. They end where the view does, not later."""
    last = view["seq"]
    after = max(0, last - MOST_EVENTS, min(since, last - FEWEST_EVENTS))
    events = selectors.events_for(user, view["id"], after, last - after)
    return [_line(view, event, since) for event in events if event["type"] not in UNLISTED]


def _line(view: Json, event: Json, since: int) -> Json:
    mine = wording.is_own_move(event, view["you"])
    return {**event, "text": wording.event(view, event), "mine": mine, "new": event["seq"] > since}
