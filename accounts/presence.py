"""Who has vanished: they let a turn run out, and have not been back since.

The lobby holds their offers back, so that no newcomer waits for someone who is gone.
"""

from django.utils import timezone

from accounts.lib import compiled
from accounts.lib.compiled import Argument, Query
from accounts.models import User

_free = User.objects.select_for_update(no_key=True, skip_locked=True)
_IF_FREE = Query(_free.filter(pk=Argument(0, User, "id")).values_list("is_active"))


def mark_vanished(user: User) -> None:
    """Notes that a turn ran out, in that timeout's transaction.

    It comes late in the order of locks, so it waits for none: a row in use is left as it is.
    """
    if user.vanished_at is None and list(_IF_FREE.values(user.pk)):
        compiled.update_where(User, {"id": user.pk}, {"vanished_at": timezone.now()})


def mark_back(user: object, operation: str, *, writes: bool, opens_a_page: bool = False) -> None:
    """Notes a request, if a person is behind it. A forgotten tab only reads, and gets tickets."""
    by_hand = opens_a_page or (writes and operation != "create_ticket")
    if by_hand and isinstance(user, User) and user.vanished_at:
        user.vanished_at = None
        User.objects.filter(pk=user.pk).update(vanished_at=None)
