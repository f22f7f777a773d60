"""When to warn the player to move that time is short."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts import preferences
from accounts.models import User
from games.notifications.models import Notification
from games.store.table import Table

TYPE = "deadline_near"
LONGEST_WARNING = timedelta(hours=12)
BEFORE_QUIET = timedelta(minutes=15)  # time to send it, to try again, and to move


def due_at(user: User, deadline: datetime, turn_seconds: int, now: datetime) -> datetime:
    usual = max(now, deadline - _warning(turn_seconds))
    quiet = preferences.quiet_period(user, usual)
    if quiet and quiet[0] > now:
        return max(now, quiet[0] - BEFORE_QUIET)
    return usual


def withdraw(user: User, table: Table) -> None:
    _waiting(user).filter(match=table.match).delete()


def already_given(user: User, table: Table, deadline: datetime) -> bool:
    """Whether this turn's player was warned of much the same deadline."""
    given = user.notifications.filter(
        type=TYPE, match=table.match, turn=table.state.turn, at__gte=table.position.since
    )
    near = _warning(table.state.settings.turn_seconds)
    return any(abs(deadline - _deadline_of(each)) <= near for each in given)


@transaction.atomic
def reschedule(user: User) -> None:
    now = timezone.now()
    for reminder in _waiting(user).select_related("match"):
        if reminder.match and reminder.is_current(now):
            due = due_at(user, _deadline_of(reminder), reminder.match.turn_seconds, now)
            _waiting(user).filter(pk=reminder.pk).update(due_at=due)


def _warning(turn_seconds: int) -> timedelta:
    return min(timedelta(seconds=turn_seconds / 4), LONGEST_WARNING)


def _waiting(user: User) -> QuerySet[Notification]:
    return user.notifications.filter(type=TYPE, at=None)


def _deadline_of(reminder: Notification) -> datetime:
    return datetime.fromisoformat((reminder.data or {})["deadline"])
