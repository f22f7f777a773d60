"""What other pages know of clubs: a link that survives signing in, and the club of a match."""

import re
from collections.abc import Iterable
from urllib.parse import unquote
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts import operations
from accounts.models import User
from games.clubs import selectors, services
from games.store import join_codes
from kariba_site.api.problems import as_refusal
from kariba_site.web.pages import in_words, rate_limited

JOIN_CLUB = operations.declared("join_club")
LINK = re.compile(r"/clubs/join/([^/?#]+)")


def link_to(code: str) -> str:
    return f"/clubs/join/{join_codes.tidy(code)}"


def is_a_clubs(code: str) -> bool:
    """Says whether a tidy code has the form of a club's, which is a group longer than a match's."""
    return len(code.split("-")) == join_codes.GROUPS + 1


def code_in(next_url: str) -> str:
    """Gives the code in a club's link, or "". It also lets a newcomer register."""
    found = LINK.match(next_url)
    return join_codes.tidy(unquote(found[1])) if found else ""


def join(request: HttpRequest, user: User, code: str) -> str:
    """Joins the club that has this code, and gives its address."""
    operations.require_open(JOIN_CLUB, user)
    with rate_limited(request, {"code": code}, JOIN_CLUB):
        club = selectors.by_code(code, user)
        if not selectors.view(club, user)["role"]:
            services.join(user, club.id, code)
            messages.success(request, _("Welcome to the club!"))
    return f"/clubs/{club.id}"


def after_sign_in(request: HttpRequest, user: User, code: str) -> str:
    """Lets in someone who came by a club's link, and gives the address to go on to."""
    try:
        return link_to(code) if user.is_child else join(request, user, code)
    except Exception as error:
        if not (refusal := as_refusal(error)):
            raise
    if refusal.code != "not_found":  # the link's own page explains that one
        messages.error(request, in_words(refusal))
    return link_to(code)


def names_for(user: User, club_ids: Iterable[UUID | None]) -> dict[UUID | None, str]:
    """Names those of the clubs that the user is in. With no club among them, it costs no query."""
    if not (wanted := set(filter(None, club_ids))):
        return {}
    return {
        club.id: selectors.texts(club)["name"] for club in selectors.of(user).filter(pk__in=wanted)
    }
