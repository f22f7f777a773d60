"""Counts each day's players, moves, sign-ups and reports, for the front page's charts.

A worker counts, and stores a row for each UTC day. The page reads only those rows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from accounts.lib.background import nudge
from accounts.models import User
from games.models import Event, Match, Seat
from kariba_site.moderation.models import DailyActivity, Report

TASK = "deliveries.activity"
DAYS = 30
FRESH = timedelta(minutes=10)  # no count begins sooner after the last
SETTLED = timedelta(minutes=1)  # by when all that was stamped on a day has been committed
MATCHES_AT_A_TIME = 200


def recent() -> list[DailyActivity]:
    """Gives the counted days among the last 30, oldest first, and has stale ones counted again."""
    now = timezone.now()
    counted = DailyActivity.objects.filter(day__range=(_window(now)[0], now.date()))
    days = list(counted.exclude(counted_at=None).order_by("day"))
    if not (days and days[-1].counted_at and days[-1].counted_at > now - FRESH):
        nudge(TASK)
    return days


def count() -> None:
    """Counts today, and each earlier day that has not been counted since it ended."""
    now = timezone.now()
    if not _take_turn(now):
        return
    window = _window(now)
    counted = dict(DailyActivity.objects.filter(day__in=window).values_list("day", "counted_at"))
    days = [day for day in window if (counted.get(day) or _start(day)) < _end(day) + SETTLED]
    since = _start(days[0])
    moves: Counter[date] = Counter()
    players: defaultdict[date, set[UUID | None]] = defaultdict(set)
    for day, user_id, made in _moves_by_people(since):
        moves[day] += made
        players[day].add(user_id)
    joined = User.objects.filter(joined_at__gte=since).values_list("joined_at", flat=True)
    reported = Report.objects.filter(created_at__gte=since, appeal_of=None)
    sign_ups, reports = _by_day(joined), _by_day(reported.values_list("created_at", flat=True))
    with transaction.atomic():
        for day in days:
            figures = {
                "players": len(players[day] - {None}),  # an erased player's seat names nobody
                "moves": moves[day],
                "sign_ups": sign_ups[day],
                "reports": reports[day],
                "counted_at": now,
            }
            DailyActivity.objects.update_or_create(figures, day=day)


def past_keeping(now: datetime) -> QuerySet[DailyActivity]:
    return DailyActivity.objects.filter(day__lt=_window(now)[0])


@transaction.atomic
def _take_turn(now: datetime) -> bool:
    DailyActivity.objects.get_or_create(day=now.date())
    begun = Q(started_at__gt=now - FRESH, started_at__lte=now)
    return bool(DailyActivity.objects.filter(~begun, day=now.date()).update(started_at=now))


def _moves_by_people(since: datetime) -> Iterator[tuple[date, UUID | None, int]]:
    """Yields a day, a player and a number of moves. Only matches have an index by time.

    The database adds them up: reading every move here would slow the mail that this process sends.
    """
    changed = list(Match.objects.filter(updated_at__gte=since).values_list("pk", flat=True))
    for first in range(0, len(changed), MATCHES_AT_A_TIME):
        some = changed[first : first + MATCHES_AT_A_TIME]
        seats = Seat.objects.filter(match__in=some, bot=None).values_list("match", "number", "user")
        people = {(match, number): user for match, number, user in seats}
        played = Event.objects.filter(match__in=some, type="move_played", at__gte=since)
        alike: QuerySet[Any, Any] = played.annotate(day=TruncDate("at", tzinfo=UTC)).values_list(
            "match", "day", "payload__seat", "payload__auto", "payload__planned"
        )
        for match, day, seat, auto, planned, made in alike.annotate(made=Count("*")):
            if not auto and (match, seat) in people:
                yield day, None if planned else people[match, seat], made  # None: nobody came


def _by_day(moments: Iterable[datetime]) -> Counter[date]:
    return Counter(each.date() for each in moments)


def _window(now: datetime) -> list[date]:
    return [now.date() - timedelta(days=back) for back in reversed(range(DAYS))]


def _start(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def _end(day: date) -> datetime:
    return _start(day + timedelta(days=1))
