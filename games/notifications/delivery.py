"""An attempt at a delivery or a letter: lease, commit, check again, send, and write it down.

All but the sending itself needs the database.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.emails import account_mail
from accounts.models import Letter
from games import selectors
from games.engine.errors import NewerLog
from games.notifications import channels, floods, leases, messages, reminders, webhooks
from games.notifications.models import Delivery, PushSubscription
from games.notifications.transports import email, push, webhook
from games.notifications.transports.base import GiveUp, Gone, Message, TryLater
from games.store.broken_matches import POSTPONEMENT

logger = logging.getLogger(__name__)

TRANSPORTS = {"email": email, "webhook": webhook, "push": push}
WORDED_TOGETHER = 50

Rows = Sequence[leases.Row]  # what goes out as one message: one row, or those of a digest


class Attempt(NamedTuple):
    rows: Rows
    send: Callable[[], None]  # it uses no database, so any thread may call it


def take_letters(ids: Sequence[UUID]) -> list[Rows]:
    if not ids:
        return []
    rows = Letter.objects.filter(pk__in=ids).select_related("user")
    return [[letter] for letter in leases.take(rows)]


def take(ids: Sequence[UUID], channel: str) -> list[Rows]:
    """Leases deliveries. A digest mail takes the reader's other due mails along."""
    if not ids:
        return []
    rows = Delivery.objects.select_related(*leases.RELATED)
    digests: list[Rows] = []
    if channel == "email":
        mails = rows.filter(channel="email").exclude(notification__type__in=reminders.URGENT)
        readers = mails.filter(pk__in=ids).values_list(
            "pk", "notification__user", "notification__user__preferences"
        )
        gathered = {pk: reader for pk, reader, chosen in readers if chosen.get("digest")}
        theirs = (mails.filter(notification__user=reader) for reader in set(gathered.values()))
        digests = [leases.take(each, together=True) for each in theirs]
        ids = [pk for pk in ids if pk not in gathered]
    single: list[Rows] = [[each] for each in leases.take(rows.filter(pk__in=ids))]
    return single + [digest for digest in digests if digest]


def prepare(taken: Sequence[Rows]) -> Iterator[Attempt]:
    """Checks and words what was leased. What may not go, or fails here, is written down at once."""
    ready: list[Rows] = []
    for leased in taken:
        with _settled_if_bad(leased):
            ready.append([row for row in leased if _may_go(row)])
    worded = _worded([row for rows in ready for row in rows])
    for rows in filter(None, ready):
        with _settled_if_bad(rows):
            yield Attempt(rows, _sending(rows, worded))


def finish(outcomes: Sequence[tuple[Rows, BaseException | None]]) -> None:
    """Writes down how attempts ended: with the error that sending raised, or with none."""
    if sent := [row for rows, error in outcomes if error is None for row in rows]:
        leases.settle(sent, None)
    for rows, error in outcomes:
        if error:
            leases.settle(rows, _failure(rows, error))
        if isinstance(rows[0], Delivery):
            _judge_receiver(rows[0], error)


def _may_go(row: leases.Row) -> bool:
    """Whether a row may be sent now. If not, it is cancelled or held."""
    if isinstance(row, Letter):
        return True
    now = timezone.now()
    if not channels.is_wanted(row, now) or floods.is_too_much(row):
        leases.cancel(row)
    elif (moment := channels.earliest(row, now)) > now:
        leases.hold(row, moment)
    else:
        return True
    return False


def _sending(rows: Rows, worded: dict[UUID, Message]) -> Callable[[], None]:
    if min(row.attempts for row in rows) > leases.ATTEMPTS:  # it may be what stops workers
        raise GiveUp(gettext_noop("The last attempt was cut short."))
    first = rows[0]
    if isinstance(first, Letter):
        return partial(account_mail.send, first)
    deliveries = [row for row in rows if isinstance(row, Delivery)]
    words = [
        worded.get(each.notification_id) or messages.compose(each.notification)
        for each in deliveries
    ]
    if channels.digest_time(first):
        return partial(email.send_digest, deliveries, words)
    message = words[0]
    if first.channel == "push" and message.turns_waiting is None:
        waiting = selectors.turns_waiting(first.notification.user)
        message = worded[first.notification_id] = replace(message, turns_waiting=waiting)
    return partial(TRANSPORTS[first.channel].send, first, message)


def _worded(rows: Rows) -> dict[UUID, Message]:
    """Words notifications in batches. One that is left out is tried alone, and fails alone."""
    found = {row.notification_id: row.notification for row in rows if isinstance(row, Delivery)}
    notifications, worded = list(found.values()), {}
    for start in range(0, len(notifications), WORDED_TOGETHER):
        try:
            worded.update(messages.compose_many(notifications[start : start + WORDED_TOGETHER]))
        except Exception:
            logger.exception("Could not word these notifications together.")
    return worded


@contextmanager
def _settled_if_bad(rows: Rows) -> Iterator[None]:
    """Writes down a failure before the sending, so that these rows hold up no others."""
    try:
        yield
    except (InterfaceError, OperationalError):
        raise
    except NewerLog:  # they wait for that release, so the attempt does not count
        for row in rows:
            leases.hold(row, timezone.now() + POSTPONEMENT)
    except Exception as error:
        leases.settle(rows, _failure(rows, error))


def _failure(rows: Rows, error: BaseException) -> TryLater | GiveUp:
    if isinstance(error, TryLater | GiveUp):
        return error
    logger.error("Could not send %s.", rows[0], exc_info=error)
    return TryLater(gettext_noop("Something went wrong on this server."))


def _judge_receiver(delivery: Delivery, error: BaseException | None) -> None:
    """Counts a webhook's failures, and ends a webhook or a subscription that is gone for good."""
    if delivery.subscription_id and isinstance(error, Gone):
        with transaction.atomic():
            PushSubscription.objects.filter(pk=delivery.subscription_id).delete()
    if not (hook := delivery.webhook):
        return
    if isinstance(error, Gone):
        webhooks.switch_off(hook)
    if isinstance(error, TryLater | GiveUp):
        webhooks.note_failure(hook)
    elif error is None and hook.failures:
        webhooks.note_success(hook)
