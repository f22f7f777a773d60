"""What other pages know of clubs: joining by a link, and the club of a match."""

from collections.abc import Iterable
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts import operations
from accounts.models import User
from games.clubs import selectors, services
from games.store import join_codes
from kariba_site.web.pages import rate_limited

JOIN_CLUB = operations.declared("join_club")


def link_to(code: str) -> str:
    return f"/clubs/join/{join_codes.tidy(code)}"


def is_a_clubs(code: str) -> bool:
    """Says whether a tidy code has the form of a club's, which is a group longer than a match's."""
    return len(code.split("-")) == join_codes.GROUPS + 1


def join(request: HttpRequest, user: User, code: str) -> str:
    """Joins the club that has this code, and gives its address."""
    operations.require_open(JOIN_CLUB, user)
    with rate_limited(request, {"code": code}, JOIN_CLUB):
        club = selectors.by_code(code, user)
        if not selectors.view(club, user)["role"]:
            services.join(user, club.id, code)
            messages.success(request, _("Welcome to the club!"))
    return f"/clubs/{club.id}"


def names_for(user: User, club_ids: Iterable[UUID | None]) -> dict[UUID | None, str]:
    """Names those of the clubs that the user is in. With no club among them, it costs no query."""
    if not (wanted := set(filter(None, club_ids))):
        return {}
    return selectors.names_among(user, wanted)
