"""When to warn the player to move that time is short."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts import preferences
from accounts.models import User
from games.engine import clock
from games.engine.payloads import Json
from games.engine.settings import Settings
from games.notifications.models import CHILD_DEADLINE, Notification
from games.store.table import Table

TYPE = "deadline_near"
URGENT = (TYPE, CHILD_DEADLINE)  # these wait for no digest
BEFORE_QUIET = timedelta(minutes=15)  # time to send it, to try again, and to move


def timing(user: User, table: Table, deadline: datetime, now: datetime) -> Json:
    """The `data` and `due_at` of a turn's reminder."""
    settings, data, warn_at = table.state.settings, {"deadline": deadline.isoformat()}, None
    if not clock.is_plain(settings):
        warn_at = table.turn_clock.warn_at
        data["warn_at"] = warn_at.isoformat()  # so that `reschedule` needs no replay
    return {"data": data, "due_at": remind_at(user, deadline, settings, now, warn_at)}


def remind_at(
    user: User,
    deadline: datetime,
    settings: Settings,
    now: datetime,
    warn_at: datetime | None = None,
) -> datetime:
    """When to send the reminder: as the clock says, or else just before quiet hours begin."""
    usual = max(now, warn_at or deadline - clock.warning(settings))
    quiet = preferences.quiet_period(user, usual)
    if quiet and quiet[0] > now:
        return max(now, quiet[0] - BEFORE_QUIET)
    return usual


def withdraw(user: User, table: Table) -> None:
    """Deletes the reminders that have not been sent yet for this match."""
    User.objects.locked(user)  # a user before their rows: see "Locks" in docs/architecture.md
    _waiting(user).filter(match=table.match).delete()


def already_given(user: User, table: Table, deadline: datetime) -> bool:
    """Whether this turn's player was warned of much the same deadline."""
    given = user.notifications.filter(
        type=TYPE, match=table.match, turn=table.state.turn, at__gte=table.position.since
    )
    near = clock.warning(table.state.settings)
    return any(abs(deadline - _deadline_of(each)) <= near for each in given)


@transaction.atomic
def reschedule(user: User) -> None:
    """Times the reminders of the user's running turns again, and stores those that move."""
    now, moved = timezone.now(), []
    current = _waiting(user).filter(match__turn=F("turn"), match__deadline__gt=now)
    for pk, data, was, seconds in current.values_list(
        "pk", "data", "due_at", "match__turn_seconds"
    ):
        times = {name: datetime.fromisoformat(text) for name, text in (data or {}).items()}
        deadline, warn_at = times["deadline"], times.get("warn_at")
        if (due := remind_at(user, deadline, Settings(turn_seconds=seconds), now, warn_at)) != was:
            moved.append(Notification(pk=pk, due_at=due))
    _waiting(user).bulk_update(moved, ["due_at"], batch_size=100)


def _waiting(user: User) -> QuerySet[Notification]:
    return user.notifications.filter(type=TYPE, at=None)


def _deadline_of(reminder: Notification) -> datetime:
    return datetime.fromisoformat((reminder.data or {})["deadline"])
