"""Conflicts of interest. A matter is left to whoever on the staff has the least."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import User
from games.models import Seat
from kariba_site.moderation.models import Report


class Conflict(IntEnum):
    """From the least to the worst."""

    NONE = 0
    GAVE_IT = 1
    PLAYING = 2
    REPORTED = 3
    ON_STAFF = 4
    OWN_MATCH = 5
    ONESELF = 6


WORDS = {
    Conflict.GAVE_IT: "You gave this sanction.",
    Conflict.PLAYING: "You are playing this person.",
    Conflict.REPORTED: "You have reported this person.",
    Conflict.ON_STAFF: "Only an operator acts on staff.",
    Conflict.OWN_MATCH: "This is a match of your own.",
    Conflict.ONESELF: "This is about you.",
}


def with_person(by: User, user: User | None, match_id: UUID | None = None) -> Conflict:
    """The worst conflict that `by` has with this person, or with what happened in this match."""
    if user == by:
        return Conflict.ONESELF
    if match_id and Seat.objects.filter(match=match_id, user=by).exists():
        return Conflict.OWN_MATCH
    return _with_any(by, [user] if user else [])


def with_match(by: User, match_id: UUID) -> Conflict:
    """Acting on a match means acting on everyone in it."""
    players = list(User.objects.filter(seats__match=match_id))
    return Conflict.OWN_MATCH if by in players else _with_any(by, players)


def outranks(user: User, by: User) -> bool:
    return (user.is_staff or user.is_superuser) and not by.is_superuser


def colleagues(by: User) -> QuerySet[User]:
    """The others who can open the panel today."""
    has_right = (
        Q(is_superuser=True)
        | Q(groups__permissions__codename="moderate")
        | Q(user_permissions__codename="moderate")
    )
    staff = User.objects.filter(has_right, is_staff=True, is_active=True).distinct()
    return staff.exclude(pk=by.pk).exclude(suspended_until__gt=timezone.now())


def objection(
    by: User, conflict_of: Callable[[User], Conflict], others: Iterable[User]
) -> str | None:
    """Names the conflict of `by`, if another has a lesser one. A tie goes to an operator."""
    if not (mine := conflict_of(by)):
        return None
    rivals = ((conflict_of(each), not each.is_superuser) for each in others)
    return WORDS[mine] if any(each < (mine, not by.is_superuser) for each in rivals) else None


def _with_any(by: User, people: list[User]) -> Conflict:
    if any(outranks(each, by) for each in people):
        return Conflict.ON_STAFF
    ids = [each.id for each in people]
    if Report.objects.filter(reporter=by, about__in=ids, closed_at=None).exists():
        return Conflict.REPORTED
    live = Seat.objects.filter(match__status__in=("waiting", "active"), status="playing")
    if live.filter(user__in=ids, match__in=live.filter(user=by).values("match")).exists():
        return Conflict.PLAYING
    return Conflict.NONE
