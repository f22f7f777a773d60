"""Handing due notifications to their readers' channels, and saying when each may go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import starmap
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, When
from django.utils import timezone

from accounts import preferences
from accounts.lib import fairness
from accounts.lib.compiled import Argument, Query
from games.notifications import guardians, inbox, origins, reminders
from games.notifications.models import (
    CALLS_TO_MOVE,
    Delivery,
    Notification,
    PushSubscription,
    Webhook,
)

BATCH = 200
SHARE = 25  # of a batch, for one reader
DELAYED = ("your_turn", "message")  # whoever is at the table answers these before a mail goes
FIRST_CALL = ("your_turn", 1)

Target = Webhook | PushSubscription

_HAS_A_CHANNEL = (
    Q(user__email_verified=True)
    | Exists(Webhook.objects.filter(user=OuterRef("user")))
    | Exists(PushSubscription.objects.filter(user=OuterRef("user")))
)
# Most notifications need no closer look: their reader has only an inbox, or has moved already.
_NEEDS_JUDGING = Case(
    When(Q(type__in=CALLS_TO_MOVE, match__turn__gt=F("turn")), then=False),
    When(at=None, then=True),
    When(_HAS_A_CHANNEL, then=True),
    default=False,
)


class _Due(NamedTuple):
    id: UUID
    type: str
    at: datetime | None
    person: UUID
    needs_judging: bool


_NOW, _oldest = Argument(0, Notification, "due_at"), Notification.objects.order_by("due_at")
_free = (
    _oldest.select_for_update(skip_locked=True, no_key=True, of=["self"])
    .annotate(person=F("user"), needs_judging=_NEEDS_JUDGING)
    .values_list(*_Due._fields, named=True)
)
_ONE_DUE = Query(_oldest.filter(due_at__lte=_NOW).values_list("read")[:1])
_DUE = Query(_free.filter(due_at__lte=_NOW)[:BATCH])


def hand_out() -> bool:
    """Creates the deliveries of one batch of notifications. Returns whether more may wait."""
    now = timezone.now()
    if not list(_ONE_DUE.values(now)):  # an idle sweep takes no lock
        return False
    with transaction.atomic():
        due = list(starmap(_Due, _DUE.values(now)))
        if len(due) == BATCH:  # one reader's backlog must not hide the others
            due = fairness.heads(_free.filter(due_at__lte=now), BATCH, due)
        batch = _shares(due)
        early: set[UUID] = set()
        if to_judge := [each.id for each in batch if each.needs_judging]:
            whole = _in_full(to_judge)
            early = reminders.put_off_early(whole, now)
            _judge([each for each in whole if each.id not in early], now)
        if outdated := {each.id for each in batch if not (each.at or each.needs_judging)}:
            Notification.objects.filter(pk__in=outdated).delete()  # reminders of turns gone by
        handed_out = {each.id for each in batch} - outdated - early
        Notification.objects.filter(pk__in=handed_out).update(due_at=None)
        if endings := [each.id for each in batch if each.type == "match_finished"]:
            inbox.close_matches(list(Notification.objects.filter(pk__in=endings)))
    return len(due) >= BATCH or len(batch) < len(due)


def _shares(due: Sequence[_Due]) -> list[_Due]:
    """Leaves out what is past a reader's share. With all their receivers, each is 31 deliveries."""
    judged, batch = Counter[UUID](), []
    for each in due:
        judged[each.person] += each.needs_judging
        if judged[each.person] <= SHARE:
            batch.append(each)
    return batch


def is_wanted(delivery: Delivery, now: datetime) -> bool:
    """Whether the reader still wants this delivery. It is asked again before every attempt."""
    notification = delivery.notification
    if notification.type == "test":
        return True
    return _takes(delivery) and _is_to_be_sent(notification) and notification.is_current(now)


def _is_to_be_sent(notification: Notification) -> bool:
    return notification.user.is_active and not inbox.is_withheld(notification)


def _takes(delivery: Delivery) -> bool:
    """Whether the reader has this delivery's channel, and wants such notifications through it."""
    notification, user = delivery.notification, delivery.notification.user
    if delivery.channel == "email" and not (user.email and user.email_verified):
        return False
    if delivery.webhook and not delivery.webhook.active:
        return False
    if _result_tells(notification, delivery.channel):
        return False
    if _tournament_tells(notification, delivery.channel):
        return False
    if delivery.webhook and delivery.webhook.types is not None:
        return notification.type in delivery.webhook.types
    return preferences.wants(user, notification.type, delivery.channel)


def _result_tells(notification: Notification, channel: str) -> bool:
    """Whether the mail or push with the result stands for this, the miss that ended the match."""
    if channel == "webhook" or not notification.facts.get("ended_match"):
        return False
    return preferences.wants(notification.user, "match_finished", channel)


def _tournament_tells(notification: Notification, channel: str) -> bool:
    """Whether one mail or push from the match's tournament stands for this and others like it.

    A webhook gets each, since a program plays by them.
    """
    match, kind = notification.match, None
    if channel == "webhook" or match is None or match.tournament_id is None:
        return False
    if notification.type == "match_started" or (notification.type, notification.turn) == FIRST_CALL:
        kind = "tournament_started" if match.round == 1 else "tournament_round"
    elif notification.type == "match_finished" and match.ending == "cancelled":
        kind = "tournament_cancelled"
    elif notification.type == "match_finished" and match.ending == "removed":
        about_it = notification.user.notifications.filter(tournament=match.tournament_id)
        kind = "tournament_removed" if about_it.filter(type="tournament_removed").exists() else None
    return kind is not None and preferences.wants(notification.user, kind, channel)


def earliest(delivery: Delivery, now: datetime) -> datetime:
    """When a delivery may go: now, unless the mail's delay, a digest or quiet hours hold it."""
    if delivery.channel == "webhook":
        return now
    moment = max(now, digest_time(delivery) or _after_delay(delivery))
    quiet = preferences.quiet_period(delivery.notification.user, moment)
    return quiet[1] if quiet else moment


def digest_time(delivery: Delivery) -> datetime | None:
    if delivery.channel != "email" or delivery.notification.type in reminders.URGENT:
        return None
    return preferences.next_digest(delivery.notification.user, delivery.created_at)


def _after_delay(delivery: Delivery) -> datetime:
    """When a mail's delay ends. Whoever moves, or reads the chat, before that gets no mail."""
    waits = delivery.channel == "email" and delivery.notification.type in DELAYED
    return delivery.created_at + timedelta(seconds=settings.EMAIL_DELAY_SECONDS if waits else 0)


def _in_full(ids: Sequence[UUID]) -> list[Notification]:
    rows = Notification.objects.filter(pk__in=ids).order_by("due_at")
    return list(rows.select_related("user", "match"))


def _judge(batch: Sequence[Notification], now: datetime) -> None:
    """Creates the deliveries of what is current. A reminder reaches the inbox, or is deleted."""
    current = [each for each in batch if each.is_current(now)]
    copies = guardians.pass_on_reminders(current, now)
    Delivery.objects.bulk_create(_deliveries([*current, *copies], now))
    if outside := {each.pk for each in batch if each.at is None}:
        admitted = outside & {each.pk for each in current}
        Notification.objects.filter(pk__in=admitted).update(at=now)
        Notification.objects.filter(pk__in=outside - admitted).delete()


def _deliveries(notifications: Sequence[Notification], now: datetime) -> Iterator[Delivery]:
    targets = _targets({each.user_id for each in notifications})
    for notification in filter(_is_to_be_sent, notifications):
        for delivery in map(_through, [None, *targets[notification.user_id]]):
            delivery.notification = notification
            delivery.created_at = notification.due_at or now
            if _takes(delivery):
                delivery.due_at = _after_delay(delivery)  # other holds are judged one by one
                yield delivery


def _through(target: Target | None) -> Delivery:
    if isinstance(target, Webhook):
        return Delivery(channel="webhook", webhook=target)
    return Delivery(channel="push" if target else "email", subscription=target)


def _targets(user_ids: set[UUID]) -> dict[UUID, list[Target]]:
    targets: dict[UUID, list[Target]] = defaultdict(list)
    for webhook in origins.not_lapsed(Webhook.objects.filter(user__in=user_ids)):
        targets[webhook.user_id].append(webhook)
    for subscription in origins.not_lapsed(PushSubscription.objects.filter(user__in=user_ids)):
        targets[subscription.user_id].append(subscription)
    return targets
