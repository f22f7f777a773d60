"""Who has vanished: they let a turn run out, and have not been back since.

The lobby holds their offers back, so that no newcomer waits for someone who is gone.
"""

from uuid import UUID

from django.utils import timezone

from accounts.models import User


def mark_vanished(user_id: UUID) -> None:
    """Notes that a turn ran out. Call it with no lock held, to keep the order of locks."""
    User.objects.filter(pk=user_id, vanished_at=None).update(vanished_at=timezone.now())


def mark_back(user: object, operation: str, *, writes: bool, opens_a_page: bool = False) -> None:
    """Notes a request, if a person is behind it. A forgotten tab only reads, and gets tickets."""
    by_hand = opens_a_page or (writes and operation != "create_ticket")
    if by_hand and isinstance(user, User) and user.vanished_at:
        user.vanished_at = None
        User.objects.filter(pk=user.pk).update(vanished_at=None)
