"""Handing due notifications to their readers' channels, and saying when each may go."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts import preferences
from games.notifications import guardians, inbox, origins, reminders
from games.notifications.models import Delivery, Notification, PushSubscription, Webhook

BATCH = 200
DELAYED = ("your_turn", "message")  # whoever is at the table answers these before a mail goes
FIRST_CALL = ("your_turn", 1)

Target = Webhook | PushSubscription


def hand_out() -> bool:
    """Creates the deliveries of one batch of notifications. Returns whether more may wait."""
    now = timezone.now()
    due = Notification.objects.filter(due_at__lte=now).order_by("due_at")
    if due.values_list("due_at").first() is None:  # an idle sweep takes no lock
        return False
    with transaction.atomic():
        free = due.select_for_update(skip_locked=True, no_key=True, of=["self"])
        batch = list(free.select_related("user", "match")[:BATCH])
        current = [each for each in batch if each.is_current(now)]
        current += guardians.pass_on_reminders(current, now)
        Delivery.objects.bulk_create(_deliveries(current, now))
        Notification.objects.filter(pk__in=[each.pk for each in batch]).update(due_at=None)
        _admit_reminders(batch, now)
        if endings := [each for each in batch if each.type == "match_finished"]:
            inbox.close_matches(endings)
    return len(batch) == BATCH


def is_wanted(delivery: Delivery, now: datetime) -> bool:
    """Whether the reader still wants this delivery. It is asked again before every attempt."""
    notification, user = delivery.notification, delivery.notification.user
    if notification.type == "test":
        return True
    if delivery.channel == "email" and not (user.email and user.email_verified):
        return False
    if delivery.webhook and not delivery.webhook.active:
        return False
    if inbox.is_withheld(notification) or _tournament_tells(notification, delivery.channel):
        return False
    if delivery.webhook and delivery.webhook.types is not None:
        wants = notification.type in delivery.webhook.types
    else:
        wants = preferences.wants(user, notification.type, delivery.channel)
    return wants and user.is_active and notification.is_current(now)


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


def _admit_reminders(batch: Sequence[Notification], now: datetime) -> None:
    """Puts due reminders in the inbox, and deletes those whose turn is over."""
    outside = {each.pk: each.is_current(now) for each in batch if each.at is None}
    Notification.objects.filter(pk__in=[pk for pk in outside if outside[pk]]).update(at=now)
    Notification.objects.filter(pk__in=[pk for pk in outside if not outside[pk]]).delete()


def _deliveries(notifications: Sequence[Notification], now: datetime) -> Iterator[Delivery]:
    targets = _targets({each.user_id for each in notifications})
    for notification in notifications:
        for delivery in map(_through, [None, *targets[notification.user_id]]):
            delivery.notification = notification
            delivery.created_at = notification.due_at or now
            if is_wanted(delivery, now):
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
