"""Who has blocked whom. Neither side can invite or join the other, or sees their chat."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from accounts.lib.compiled import Argument, Query
from accounts.models import Block, User

_USER = Argument(0, User, "id")
_PAIRS = Query(
    Block.objects.filter(Q(blocker=_USER) | Q(blocked=_USER)).values_list("blocker", "blocked")
)


def kept_apart_from(user: User) -> set[UUID]:
    return {each for pair in _PAIRS.values(user.id) for each in pair} - {user.id}


def stands_between(user: User, others: Iterable[UUID | None]) -> bool:
    return not kept_apart_from(user).isdisjoint(others)
