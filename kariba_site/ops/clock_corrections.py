"""After the clock is set back, brings back the stored times that would wait for it to catch up.

The clock may be wrong now and right before, so nothing here may cost anyone time if it returns.
Deadlines are in the logs, and `games.clocks.corrections` moves those.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import Letter, Tally, User
from games.analysis.models import Analysis
from games.models import ClockStep, Match
from games.notifications import reminders
from games.notifications.models import Delivery, Notification
from kariba_site.moderation.models import CleanupStep
from kariba_site.streams.models import Slot


def follow_steps() -> None:
    for pk in list(ClockStep.objects.filter(followed=False).values_list("pk", flat=True)):
        with transaction.atomic():
            if ClockStep.objects.filter(pk=pk, followed=False).update(followed=True):
                step, now = ClockStep.objects.get(pk=pk), timezone.now()
                _shorten_waits(now, step.back_from - step.back_to)
                _correct_vacations(now)


def _shorten_waits(now: datetime, length: timedelta) -> None:
    """Retries, leases, rate limits and streams' slots keep the time that they had left."""
    for rows, column in (
        (Match.objects.all(), "postponed_until"),
        (User.objects.all(), "results_read_before"),  # or new results would count as read
        (Analysis.objects.all(), "due_at"),
        (Notification.objects.exclude(type=reminders.TYPE), "due_at"),  # those follow deadlines
        (Notification.objects.filter(read=False), "at"),  # or they would bury later news
        (Delivery.objects.all(), "due_at"),
        (Letter.objects.all(), "due_at"),
        (CleanupStep.objects.all(), "due_at"),
        (Tally.objects.all(), "ends_at"),
        (Slot.objects.all(), "until"),
    ):
        rows.filter(**{f"{column}__gt": now}).update(**{column: F(column) - length})


def _correct_vacations(now: datetime) -> None:
    """Who is away stays away, and who is back stays back. A planned vacation keeps its dates."""
    affected = User.objects.filter(Q(vacation_until__gt=now) | Q(vacation_counted_at__gt=now))
    affected.update(vacation_visit_at=now)
    ahead = User.objects.filter(vacation_counted_at__gt=now)
    counted_at, second = F("vacation_counted_at"), now.replace(microsecond=0)
    ahead.filter(vacation_from__gt=now, vacation_from__lte=counted_at).update(vacation_from=second)
    ahead.filter(vacation_until__gt=now, vacation_until__lte=counted_at).update(
        vacation_until=second
    )
    ahead.update(vacation_counted_at=second)
