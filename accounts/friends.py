"""Who is friends with whom. The rules for asking are in `games.services.friendships`."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.models import Friendship, User

FRIEND, SENT, RECEIVED, NONE = "friend", "sent", "received", "none"
SHOWN = (FRIEND, SENT, RECEIVED)


def are_friends(one: User, other: User) -> bool:
    return status_between(one, other) == FRIEND


def of(user: User | UUID) -> "QuerySet[Friendship, Any]":
    """The ids of the user's friends. Iterate over it, or use it as a subquery."""
    return Friendship.objects.filter(user=user, status=FRIEND).values_list("other", flat=True)


def status_between(user: User, other: User) -> str:
    """How things stand, as `user` sees them."""
    row = Friendship.objects.filter(user=user, other=other)
    return row.values_list("status", flat=True).first() or NONE


def lock(one: User, other: User) -> None:
    """Locks both users until this transaction ends, so that their two rows change together."""
    for user in sorted((one, other), key=lambda each: each.pk):
        User.objects.locked(user)


def set_status(user: User, other: User, status: str, **more: int) -> None:
    """Writes one side. Call `lock` first."""
    values = {"status": status, "changed_at": timezone.now(), **more}
    Friendship.objects.update_or_create(user=user, other=other, defaults=values)


@transaction.atomic
def make(one: User, other: User) -> None:
    """Makes two people friends, without asking or telling either."""
    lock(one, other)
    set_status(one, other, FRIEND, refusals=0)
    set_status(other, one, FRIEND, refusals=0)


@transaction.atomic
def part(user: User, other: User) -> None:
    """Ends a friendship or a request. If `other` wanted it, that counts as a refusal by `user`."""
    lock(user, other)
    own = Friendship.objects.filter(user=user, other=other)
    own.filter(status__in=(FRIEND, RECEIVED)).update(refusals=F("refusals") + 1)
    for side in (own, Friendship.objects.filter(user=other, other=user)):
        side.exclude(status=NONE).update(status=NONE, changed_at=timezone.now())
        side.filter(refusals=0).delete()
