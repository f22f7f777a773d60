"""Lets the table ask what home asks: how a player would hear of their turn."""

from django import template

from games.engine import clock
from games.engine.payloads import Json
from games.engine.settings import Settings
from kariba_site.web import reach

register = template.Library()


@register.inclusion_tag("web/home/_reach.html", takes_context=True)
def ask_how_to_reach(context: template.RequestContext, view: Json) -> Json:
    """Asks only a player of a slow match with another person, while it is being played."""
    people = sum(seat["user_id"] is not None for seat in view["seats"])
    is_slow = clock.has_long_turns(Settings(**view["settings"]))
    if view["you"] is None or view["status"] != "active" or people == 1 or not is_slow:
        return {}
    flat: Json = {str(name): value for name, value in context.flatten().items()}
    return flat | {"reach": reach.of(flat["user"], known_to_wait=True)}
