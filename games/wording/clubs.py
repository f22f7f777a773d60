"""A club's texts as they may be shown, and what happened in a club, in words."""

from typing import Any

from django.utils.translation import gettext as _

from accounts import preferences
from games import meeting_policy
from games.engine.payloads import Json

TYPES = tuple(kind for kind in preferences.TYPES if kind.startswith("club_"))
GONE = ("club_removed", "club_closed")  # their reader may have no page to open


def text_of(club: Any, text: str) -> str:
    """Gives a club's `name`, `about` or `notice`, unless whoever wrote it is withheld."""
    if meeting_policy.is_withheld(getattr(club, f"{text}_by")):
        return str(club.neutral_name) if text == "name" else ""
    return str(getattr(club, text))


def news(kind: str, club: Any, facts: Json) -> tuple[str, list[str]]:
    """Gives the title and the lines of a notification of one of `TYPES`."""
    organisers_can = _("You can edit the club, pin a notice, and look after its members.")
    play_on = _("Matches that have begun go on.")
    titles = {
        "club_admitted": _("You are now in the club %(club)s"),
        "club_appointed": _("You are now an organiser of %(club)s"),
        "club_dismissed": _("You are no longer an organiser of %(club)s"),
        "club_removed": _("You have been removed from %(club)s"),
        "club_notice": _("There is a new notice in %(club)s"),
        "club_renamed": _("A moderator has changed your club's name to %(club)s"),
        "club_closed": _("The club %(club)s has closed"),
    }
    lines = {
        "club_admitted": [_("You can play with its members, and watch their matches.")],
        "club_appointed": [organisers_can],
        "club_dismissed": [_("You are still a member.")],
        "club_removed": [play_on],
        "club_notice": [_("Read it on the club's page.")],
        "club_renamed": [_("You can give it another name, within the site's rules.")],
        "club_closed": [play_on],
    }[kind]
    if facts.get("reason"):
        lines.insert(0, facts["reason"])
    if facts.get("by_moderator"):
        lines.insert(0, _("A moderator closed it."))
    if facts.get("succeeded"):
        lines.insert(0, _("It had no organiser left, and you have been in it the longest."))
    return titles[kind] % {"club": text_of(club, "name")}, lines
