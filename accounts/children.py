"""Children's accounts and their guardians.

What a child may ask for is in `accounts.operations`, whom it may meet in `games.meeting_policy`,
and what its guardian does for it in `kariba_site.users.family`.
"""

from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import Refusal
from accounts.models import User

MAX_CHILDREN = 20
_IDS = Query(
    User.objects.filter(guardian=Argument(0, User, "id"), erasing_since=None).values_list("id")
)


def of(guardian: User) -> QuerySet[User]:
    """Lists the guardian's children, oldest account first."""
    return guardian.children.filter(erasing_since=None).order_by("joined_at", "id")


def own_child(guardian: User, child_id: UUID | str) -> User:
    if child := of(guardian).filter(pk=child_id).first():
        return child
    raise Refusal("not_found", _("You look after no such child."))


def are_family(one: User, other: User) -> bool:
    """Says whether either is the other's guardian."""
    return one.guardian_id == other.id or other.guardian_id == one.id


def family_ids(user: User) -> list[UUID]:
    """The ids of the user's guardian, or of their children."""
    return [user.guardian_id] if user.guardian_id else [each for (each,) in _IDS.values(user.id)]


def require_not_child(user: User) -> None:
    if user.is_child:
        raise Refusal("forbidden", _("A child's account cannot do this."))


def require_not_family(one: User, other: User) -> None:
    """Refuses to part a child from its guardian, who could then not play with it."""
    if are_family(one, other):
        raise Refusal("forbidden", _("A child and its guardian always stay friends."))
