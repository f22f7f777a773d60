"""Sending whatever is due. Any number of threads and workers may do so at once."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.lib.background import nudge
from accounts.models import Letter
from games.notifications import channels, delivery, leases, outbox
from games.notifications.models import Delivery, Notification
from games.notifications.transports.base import TryLater

logger = logging.getLogger(__name__)

RUN_SECONDS = 5
AT_ONCE = {"email": 2, "webhook": 3, "push": 2}  # in all, fewer than a worker's threads
LOOK_AHEAD = 20
ORDER = ("due_at", "created_at")


def sweep() -> bool:
    """Sends what is due for a few seconds. Returns whether work may be left."""
    stop_at = time.monotonic() + RUN_SECONDS
    more = True
    while more and time.monotonic() < stop_at:
        more = channels.hand_out()
        while time.monotonic() < stop_at and _send_next():
            pass
    return time.monotonic() >= stop_at


def _send_next() -> bool:
    due: list[leases.Row] = [*_due_letters(), *_due_deliveries()]
    if not due:
        return False
    if len(due) > 1:
        nudge(outbox.TASK)  # another thread goes on while this one waits for an answer
    with _in_flight.taken(due[0]) as free, _postponed_if_bad(due[0]):
        if free and isinstance(due[0], Letter):
            delivery.send_letter(due[0])
        elif free and isinstance(due[0], Delivery):
            delivery.send(due[0])
    return True


def _due_letters() -> list[Letter]:
    due = Letter.objects.filter(status="waiting", due_at__lte=timezone.now())
    return [] if "email" in _in_flight.full() else list(due.order_by("due_at")[:2])


def _due_deliveries() -> list[Delivery]:
    """The first two due deliveries that this process has room to send."""
    now = timezone.now()
    due = Delivery.objects.filter(status="waiting", due_at__lte=now).order_by(*ORDER)
    first = list(due.select_related("notification__match")[:LOOK_AHEAD])
    if answered := [each for each in first if _was_answered(each.notification, now)]:
        leases.cancel_untaken(answered)
    free = [each for each in first if each not in answered and _in_flight.has_room_for(each)]
    if free or len(first) < LOOK_AHEAD:
        return free[:2]
    busy = _in_flight.targets()  # a slow receiver's backlog must not hide the others
    due = due.exclude(channel__in=_in_flight.full())
    return list(due.exclude(webhook__in=busy).exclude(subscription__in=busy)[:2])


def _was_answered(notification: Notification, now: datetime) -> bool:
    """Whether this is a "your turn" whose turn is over, as most are in a quick game."""
    return notification.type == "your_turn" and not notification.is_current(now)


@contextmanager
def _postponed_if_bad(row: leases.Row) -> Iterator[None]:
    """Postpones a row that fails before sending, so that it does not block the queue."""
    try:
        yield
    except (InterfaceError, OperationalError):
        raise
    except Exception:
        logger.exception("Could not judge %s.", row)
        rows: QuerySet[Any] = type(row).objects.filter(pk=row.pk)
        leases.settle(
            leases.take(rows), TryLater(gettext_noop("Something went wrong on this server."))
        )


class _InFlight:
    """What this process is sending. No channel gets every thread, and no receiver gets two."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.busy: dict[UUID, str] = {}

    def targets(self) -> list[UUID]:
        with self.lock:
            return list(self.busy)

    def full(self) -> list[str]:
        with self.lock:
            counts = Counter(self.busy.values())
        return [channel for channel, most in AT_ONCE.items() if counts[channel] >= most]

    def has_room_for(self, row: leases.Row) -> bool:
        target, channel = _target_of(row)
        with self.lock:
            return target not in self.busy and channel not in self.full()

    @contextmanager
    def taken(self, row: leases.Row) -> Iterator[bool]:
        target, channel = _target_of(row)
        with self.lock:
            if free := self.has_room_for(row):
                self.busy[target] = channel
        try:
            yield free
        finally:
            if free:
                with self.lock:
                    del self.busy[target]


def _target_of(row: leases.Row) -> tuple[UUID, str]:
    if isinstance(row, Letter):
        return row.pk, "email"
    return row.webhook_id or row.subscription_id or row.pk, row.channel


_in_flight = _InFlight()
