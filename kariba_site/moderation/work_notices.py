"""Tells moderators that a report or an appeal has come in, at most once an hour.

Nothing is queued: the sweep compares the open reports with each moderator's last notice. So what
comes in during the hour is told at its end, unless somebody has dealt with it by then.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from accounts import restrictions
from accounts.models import User
from games.notifications import outbox
from kariba_site.moderation import cases, staff
from kariba_site.moderation.models import Report

TYPE = "cases_waiting"
GAP = timedelta(hours=1)


def sweep() -> None:
    if not Report.objects.filter(closed_at=None).exists():
        return
    for user in User.objects.filter(is_staff=True, is_active=True):
        if _is_owed_one(user):
            with transaction.atomic():
                if _is_owed_one(User.objects.locked(user)):  # another sweep may have been first
                    outbox.tell(user, TYPE)


def _is_owed_one(user: User) -> bool:
    told_at = user.notifications.filter(type=TYPE).aggregate(last=Max("at"))["last"]
    if told_at and told_at > timezone.now() - GAP:
        return False
    waiting = cases.open_to(user).filter(closed_at=None).exclude(reporter=user)
    if not (waiting.filter(created_at__gt=told_at) if told_at else waiting).exists():
        return False
    return staff.is_moderator(user) and not restrictions.applies(user, "suspended")
