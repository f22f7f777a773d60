"""Taking a row for one attempt, and writing down how it went.

A lease moves `due_at` ahead and counts the attempt. If its worker dies, the row falls due again.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.models import Letter
from games.notifications.models import Delivery
from games.notifications.transports.base import GiveUp, TryLater

LEASE = timedelta(seconds=30)
RETRY_SECONDS = (3, 30, 120, 600, 3600, 4 * 3600, 12 * 3600)
ATTEMPTS = len(RETRY_SECONDS) + 1

Row = Delivery | Letter
R = TypeVar("R", Delivery, Letter)

RELATED = ("notification__user", "notification__match", "webhook", "subscription")


@transaction.atomic
def take(rows: QuerySet[R], *, together: bool = False) -> list[R]:
    """Leases the `rows` that are due and free. With `together`, one worker gets them all."""
    due = rows.filter(status="waiting", due_at__lte=timezone.now()).order_by("created_at", "pk")
    return _leased(list(due.select_for_update(skip_locked=not together, no_key=True, of=["self"])))


@transaction.atomic
def cancel_untaken(deliveries: Sequence[Delivery]) -> int:
    """Cancels the deliveries that no worker holds, in one query, and counts them."""
    now = timezone.now()
    due = Delivery.objects.filter(pk__in=[each.pk for each in deliveries], due_at__lte=now)
    free = Delivery.objects.filter(pk__in=due.select_for_update(skip_locked=True, no_key=True))
    return free.update(status="cancelled", due_at=None, finished_at=now)


@transaction.atomic
def settle(rows: Sequence[Row], failure: TryLater | GiveUp | None) -> None:
    now = timezone.now()  # one moment, so that a digest's rows stay together
    if failure is None:
        _change(rows, status="sent", error="", due_at=None, finished_at=now)
        return
    for row in rows:
        if isinstance(failure, GiveUp) or row.attempts >= ATTEMPTS:
            finish(row, "failed", _reason(failure))
        else:
            wait = max(RETRY_SECONDS[row.attempts - 1], min(failure.seconds, RETRY_SECONDS[-1]))
            _change([row], due_at=now + timedelta(seconds=wait), error=_reason(failure))


def finish(row: Row, status: str, error: str = "") -> None:
    _change([row], status=status, error=error, due_at=None, finished_at=timezone.now())


def cancel(row: Row) -> None:
    now = timezone.now()
    _change([row], status="cancelled", attempts=row.attempts - 1, due_at=None, finished_at=now)


def hold(row: Row, until: datetime) -> None:
    reader = {"held_for": row.notification.user_id} if isinstance(row, Delivery) else {}
    _change([row], attempts=row.attempts - 1, due_at=until, **reader)


def _leased(rows: list[R]) -> list[R]:
    _change(rows, due_at=timezone.now() + LEASE, attempts=F("attempts") + 1)
    for row in rows:
        row.attempts += 1
    return rows


@transaction.atomic(savepoint=False)
def _change(rows: Sequence[Row], **columns: Any) -> None:
    """Updates leased rows, but for those that are gone or that another worker has taken since."""
    alike: dict[tuple[type[Row], int], list[UUID]] = defaultdict(list)
    for row in rows:
        alike[type(row), row.attempts].append(row.pk)
    for (model, attempts), ids in alike.items():
        model.objects.filter(pk__in=ids, attempts=attempts, status="waiting").update(**columns)


def _reason(failure: Exception) -> str:
    """A failure as short, printable text. It may quote bytes that the database would refuse."""
    return "".join(each if each.isprintable() else " " for each in str(failure)[:200])
