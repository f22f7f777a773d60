"""Deleting what nobody needs any more. docs/playing/privacy.md says when each kind goes."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from allauth.idp.oidc.models import Token as Secret
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, Min, OuterRef, QuerySet
from django.utils import timezone

from accounts.auth import tokens
from accounts.models import (
    FormerName,
    Friendship,
    IdempotencyKey,
    Letter,
    RegistrationCode,
    ReservedName,
    Submission,
    Tally,
    Token,
)
from games.clocks import heartbeat
from games.clubs.models import Club
from games.models import ClockStep, Match, Outage
from games.notifications.models import Delivery, Notification
from games.store import outages
from games.tournaments.models import Tournament
from kariba_site.moderation import activity, reports
from kariba_site.moderation.cleanups import services as cleanups
from kariba_site.oauth import clients
from kariba_site.users import export_jobs

BATCH = 500  # rows in one transaction, so that no move waits long behind it
RUN_SECONDS = 5
NOTICES_KEPT = timedelta(days=90)
REQUESTS_KEPT = timedelta(days=90)  # friend requests, and the memory of refusing one
KEPT = timedelta(days=30)
NAMES_KEPT = timedelta(days=365)
SUBMISSIONS_KEPT = timedelta(days=1)
DOUBT = timedelta(days=1)


def prune() -> bool:
    """Deletes old rows for a few seconds, and says whether more may be left."""
    stop_at = time.monotonic() + RUN_SECONDS
    kinds = list(_old(_trusted_now()))
    while kinds := [rows for rows in kinds if _delete_batch(rows)]:
        if time.monotonic() >= stop_at:
            return True
    return False


def _trusted_now() -> datetime:
    """Gives the time to prune by. A clock that skipped ahead is believed only after a day."""
    now = heartbeat.accounted_until() or timezone.now()
    fresh = Outage.objects.filter(ended_at__gt=now - DOUBT).aggregate(at=Min("started_at"))["at"]
    return now - outages.time_down_since(fresh) if fresh else now


def _old(now: datetime) -> Iterator[QuerySet[Any]]:
    unsent = Delivery.objects.filter(notification=OuterRef("pk"), due_at__isnull=False)
    yield Notification.objects.filter(~Exists(unsent), at__lte=now - NOTICES_KEPT, due_at=None)
    tests = Delivery.objects.filter(notification=OuterRef("pk")).exclude(
        finished_at__lte=now - KEPT
    )
    yield Notification.objects.filter(~Exists(tests), type="test", at=None, due_at=None)
    yield Letter.objects.filter(created_at__lte=now - KEPT, due_at=None)
    yield IdempotencyKey.objects.filter(created_at__lte=now - KEPT)
    yield Submission.objects.filter(created_at__lte=now - SUBMISSIONS_KEPT)
    yield Token.objects.filter(used_at__lte=now - tokens.LIFETIME - KEPT)
    yield Token.objects.filter(
        digest__startswith=tokens.OF_SESSION,
        created_at__lte=now - timedelta(seconds=settings.SESSION_COOKIE_AGE),
    )
    yield Secret.objects.filter(expires_at__lte=now - KEPT)
    yield clients.past_keeping(now)
    yield RegistrationCode.objects.filter(expires_at__lte=now - KEPT)
    yield Session.objects.filter(expire_date__lte=now)
    yield Tally.objects.filter(ends_at__lte=now)
    yield ReservedName.objects.filter(until__lte=now)
    yield FormerName.objects.filter(until__lte=now - NAMES_KEPT)
    yield Friendship.objects.filter(changed_at__lte=now - REQUESTS_KEPT).exclude(status="friend")
    yield Club.objects.filter(closed_at__lte=now - NOTICES_KEPT)  # its matches stay
    yield Tournament.objects.filter(status="cancelled", round=0, finished_at__lte=now - KEPT)
    yield from export_jobs.past_keeping(now)
    yield reports.past_keeping(now)
    yield cleanups.past_keeping(now)
    yield activity.past_keeping(now)
    yield ClockStep.objects.filter(back_from__lte=now - tokens.LIFETIME)  # older than any client
    yield _settled_outages(now - KEPT)


def _settled_outages(before: datetime) -> QuerySet[Outage]:
    """Finds old outages that ended before any running match or tournament began."""
    oldest = Match.objects.filter(status="active").aggregate(at=Min("created_at"))["at"]
    running = Tournament.objects.filter(outages_until__isnull=False)
    began = running.aggregate(at=Min("starts_at"))["at"]
    return Outage.objects.filter(ended_at__lte=min(before, oldest or before, began or before))


def _delete_batch(rows: QuerySet[Any]) -> bool:
    """Deletes a batch, checking each row again under its lock. Says whether more may be left."""
    found = list(rows.values_list("pk", flat=True)[:BATCH])
    if not found:
        return False
    with transaction.atomic():
        free = rows.filter(pk__in=found).select_for_update(skip_locked=True, of=["self"])
        mine = list(free.values_list("pk", flat=True))
        rows.model.objects.filter(pk__in=mine).delete()
    return len(mine) == BATCH
