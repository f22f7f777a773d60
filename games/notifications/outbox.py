"""Writing down who must be told what, in the transaction of its cause."""

from collections.abc import Sequence

from django.utils import timezone

from accounts.models import User
from games.engine.payloads import Json
from games.notifications.models import Notification
from games.table import Entry, Table


def queue(table: Table, added: Sequence[Entry]) -> None:
    """The notifications that these new entries cause."""


def tell(user: User, kind: str, data: Json | None = None) -> Notification:
    """A notification that is about no match."""
    now = timezone.now()
    return Notification.objects.create(user=user, type=kind, data=data, at=now, due_at=now)
