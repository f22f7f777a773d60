"""When to warn the player to move that time is short."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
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
        data["warn_at"] = warn_at.isoformat()  # so that `put_off_early` needs no replay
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
    """Has the sweep look at the user's reminders now. It times them again: see `put_off_early`."""
    _waiting(user).update(due_at=timezone.now())


def put_off_early(due: Sequence[Notification], now: datetime) -> set[UUID]:
    """Stores a later time for the reminders among these that have one, and gives their ids."""
    early = []
    for each in due:
        if each.type == TYPE and each.at is None and each.match and each.is_current(now):
            times = {name: datetime.fromisoformat(text) for name, text in each.facts.items()}
            settings = Settings(turn_seconds=each.match.turn_seconds)
            moment = remind_at(each.user, times["deadline"], settings, now, times.get("warn_at"))
            if moment > now:
                early.append(Notification(pk=each.pk, due_at=moment))
    Notification.objects.bulk_update(early, ["due_at"], batch_size=100)
    return {each.pk for each in early}


def _waiting(user: User) -> QuerySet[Notification]:
    return user.notifications.filter(type=TYPE, at=None)


def _deadline_of(reminder: Notification) -> datetime:
    return datetime.fromisoformat(reminder.facts["deadline"])
