"""The vacation bank: 30 days, refilled by one day in twelve. Times are whole seconds."""

from datetime import datetime, timedelta

from accounts.models import User

FULL_BANK = timedelta(days=30)
DAYS_TO_EARN_ONE = 12
FARTHEST_START = timedelta(days=366)
COLUMNS = ("vacation_from", "vacation_until", "vacation_spent", "vacation_counted_at")


def is_away(user: User, now: datetime) -> bool:
    starts, ends = user.vacation_from, user.vacation_until
    return bool(starts and ends and starts <= now < ends)


def is_planned(user: User, now: datetime) -> bool:
    return bool(user.vacation_from and user.vacation_from > now)


def bank(user: User, now: datetime) -> timedelta:
    spent, counted_at = user.vacation_spent, user.vacation_counted_at or now
    if user.vacation_until and is_away(user, now):
        return user.vacation_until - _whole(now)
    if user.vacation_until and counted_at < user.vacation_until <= now:  # it ran out
        spent, counted_at = FULL_BANK, user.vacation_until
    earned = timedelta(seconds=(now - counted_at).total_seconds() // DAYS_TO_EARN_ONE)
    return min(FULL_BANK, FULL_BANK - spent + earned)


def plan(user: User, now: datetime, starts_at: datetime) -> None:
    """Plans a vacation that lasts until the bank is empty. The caller saves `COLUMNS`."""
    _count(user, now)
    user.vacation_from = user.vacation_until = None
    length = bank(user, starts_at)
    user.vacation_from, user.vacation_until = _whole(starts_at), _whole(starts_at) + length


def end(user: User, now: datetime) -> None:
    _count(user, now)
    if is_away(user, now):
        user.vacation_until = _whole(now)
    elif is_planned(user, now):
        user.vacation_from = user.vacation_until = None


def _count(user: User, now: datetime) -> None:
    user.vacation_spent, user.vacation_counted_at = FULL_BANK - bank(user, now), _whole(now)


def _whole(moment: datetime) -> datetime:
    return moment.replace(microsecond=0)
