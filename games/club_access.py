"""Who belongs to a club, for the matches and tournaments that are held in one.

It reaches the clubs' tables through a user, because `games.clubs` lies above what asks here.
"""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User

ClubId = UUID | str


def no_such_club() -> Refusal:
    """The refusal both for a club that does not exist and for one that may not be seen."""
    return Refusal("not_found", _("There is no such club, or you may not see it."))


def role_in(user: User, club_id: ClubId | None) -> str | None:
    """Gives `organiser` or `member`, or None for an outsider. With no club, it makes no query."""
    if club_id is None:
        return None
    return user.memberships.filter(club_id=club_id).values_list("role", flat=True).first()


def require_member(user: User, club_id: ClubId) -> None:
    if role_in(user, club_id) is None:
        raise no_such_club()


def require_organiser(user: User, club_id: ClubId) -> None:
    if (role := role_in(user, club_id)) is None:
        raise no_such_club()
    if role != "organiser":
        raise Refusal("forbidden", _("Only the club's organisers can do this."))


def clubs_of(user: User) -> QuerySet[Any, Any]:
    """A subquery for the ids of the user's clubs."""
    return user.memberships.values("club")


def fellow_members(user: User) -> QuerySet[Any, Any]:
    """A subquery for the ids of all who share a club with the user, who is among them."""
    return user.memberships.values("club__memberships__user")


def memberships(**lookups: Any) -> QuerySet[Any]:
    """Anyone's memberships, for a subquery that needs no join to reach them."""
    model: Any = User._meta.get_field("memberships").related_model
    found: QuerySet[Any] = model.objects.filter(**lookups)
    return found
