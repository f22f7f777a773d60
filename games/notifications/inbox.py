"""What a player has been told, and what they have read."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from games import meeting_policy
from games.notifications.models import Notification


def of(user: User) -> QuerySet[Notification]:
    told = user.notifications.filter(at__isnull=False)
    return told.exclude(meeting_policy.withheld_offers(user, "match")).order_by("-at", "-id")


def is_withheld(notification: Notification) -> bool:
    """Says whether this is news of an offer whose host is suspended, which is not sent."""
    if notification.match is None or notification.match.status not in ("waiting", "aborted"):
        return False
    withheld = meeting_policy.withheld_offers(notification.user, "match")
    return Notification.objects.filter(withheld, pk=notification.pk).exists()


def unread(user: User) -> QuerySet[Notification]:
    return of(user).filter(read=False)


@transaction.atomic
def mark_read(user: User, ids: Sequence[UUID] | None = None, match: UUID | None = None) -> None:
    rows = unread(user)
    if ids is not None:
        rows = rows.filter(pk__in=ids)
    if match is not None:
        rows = rows.filter(match=match)
    rows.update(read=True)
