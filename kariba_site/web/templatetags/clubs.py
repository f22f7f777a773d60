"""Shows which club a match is played in."""

from django import template

from accounts.models import User
from games.engine.payloads import Json
from kariba_site.web import club_links

register = template.Library()


@register.simple_tag
def club_name(view: Json, user: object) -> str:
    """Gives the name of a match's club, if the user is a member."""
    if not isinstance(user, User):
        return ""
    return club_links.names_for(user, [view["club"]]).get(view["club"], "")
