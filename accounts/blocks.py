"""Who has blocked whom. Neither side can invite or join the other, or sees their chat."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from accounts.models import Block, User


def kept_apart_from(user: User) -> set[UUID]:
    blocks = Block.objects.filter(Q(blocker=user) | Q(blocked=user))
    pairs = blocks.values_list("blocker", "blocked")
    return {each for pair in pairs for each in pair} - {user.id}


def stands_between(user: User, others: Iterable[UUID | None]) -> bool:
    return not kept_apart_from(user).isdisjoint(others)
