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
    """What the bank holds. It empties while the user is away, and refills at all other times."""
    held, counted_at = FULL_BANK - user.vacation_spent, user.vacation_counted_at or now
    starts, ends = user.vacation_from, user.vacation_until
    if starts and ends and starts <= now and counted_at < ends:
        left, back = max(starts, counted_at), min(ends, _whole(now))
        held = _refilled(held, left - counted_at) - (back - left)
        held, counted_at = max(held, ends - back), back
    return _refilled(held, now - counted_at)


def latest_end(user: User, now: datetime, starts_at: datetime) -> datetime:
    """When the bank would be empty, if the user were away from `starts_at` on."""
    return _whole(starts_at) + _refilled(bank(user, now), starts_at - _whole(now))


def plan(user: User, now: datetime, starts_at: datetime, ends_at: datetime | None = None) -> None:
    """Plans a vacation, by default until the bank is empty. The caller saves `COLUMNS`."""
    until = _whole(ends_at or latest_end(user, now, starts_at))
    _count(user, now)
    user.vacation_from, user.vacation_until = _whole(starts_at), until


def move_end(user: User, ends_at: datetime) -> None:
    user.vacation_until = _whole(ends_at)


def end(user: User, now: datetime) -> None:
    _count(user, now)
    if is_away(user, now):
        user.vacation_until = _whole(now)
    elif is_planned(user, now):
        user.vacation_from = user.vacation_until = None


def _count(user: User, now: datetime) -> None:
    user.vacation_spent, user.vacation_counted_at = FULL_BANK - bank(user, now), _whole(now)


def _refilled(held: timedelta, passed: timedelta) -> timedelta:
    return min(FULL_BANK, held + timedelta(seconds=passed.total_seconds() // DAYS_TO_EARN_ONE))


def _whole(moment: datetime) -> datetime:
    return moment.replace(microsecond=0)
