"""Shows which tournament a match is played in, and a tournament's times."""

from datetime import datetime

from django import template

from accounts.models import User
from games import wording
from games.engine.payloads import Json
from kariba_site.web import tournament_links

register = template.Library()


@register.simple_tag
def tournament_title(view: Json, user: object) -> str:
    """Gives the title of a match's tournament, if the user may see that."""
    if not isinstance(user, User):
        return ""
    held_in = view.get("tournament")
    return tournament_links.titles_for(user, [held_in]).get(held_in, "")


@register.filter(expects_localtime=True)
def time_and_zone(moment: datetime) -> str:
    """Names the zone too, since a visitor with a link is shown UTC wherever they are."""
    return f"{wording.dated(moment, 'j M Y, H:i')} {moment.tzname()}"
