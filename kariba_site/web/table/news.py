"""The latest events in words, each with the facts that its animation needs."""

from django.utils.translation import gettext as _

from accounts.models import User
from games import selectors
from games.engine.payloads import Json
from games.notifications import story

FEWEST_EVENTS, MOST_EVENTS = 8, 40


def lines(user: User, view: Json, since: int) -> list[Json]:
    """Gives the latest events, oldest first. They end where the view does, not later."""
    last = view["seq"]
    after = max(0, last - MOST_EVENTS, min(since, last - FEWEST_EVENTS))
    events = selectors.events_for(user, view["id"], after, last - after)
    return [_line(view, event, since) for event in events if event["type"] in story.TOLD]


def _line(view: Json, event: Json, since: int) -> Json:
    mine = event["type"] == "move_played" and event["seat"] == view["you"] and not event["auto"]
    text = _own_move(event) if mine else story.since_last_move(view, [event])[0]
    return {**event, "text": text, "mine": mine, "new": event["seq"] > since}


def _own_move(event: Json) -> str:
    played = _("You played %(cards)s.") % {"cards": story.cards(event["animal"], event["count"])}
    if not event["captured"]:
        return played
    chased = _("That chased away %(cards)s.") % {"cards": story.cards(**event["captured"])}
    return f"{played} {chased}"
