"""Signals: lists for a moderator to look at. Each has innocent explanations."""

from collections import Counter
from datetime import timedelta

from django.db.models import Count, F, QuerySet, Sum
from django.utils import timezone

from games.engine.payloads import Json
from games.models import Seat

DAYS = 30
QUICK_TURNS = 10
LEAST = 3  # quick forfeits, or matches with a missed turn
LEAST_SHARE_MISSED = 0.1
ROWS = 50


def feeding_pairs() -> list[Json]:
    """One often forfeits early to the other, and half of their matches or more are together."""
    quick = _recent().filter(status__in=("resigned", "timed_out"), match__turn__lte=QUICK_TURNS)
    with_winner = quick.filter(match__seats__rank=1, match__seats__user__isnull=False)
    names = {"name": F("user__username"), "winner_name": F("match__seats__user__username")}
    counted = with_winner.values("user", winner=F("match__seats__user"), **names)
    pairs = list(
        counted.annotate(quick=Count("pk")).filter(quick__gte=LEAST).order_by("-quick")[:ROWS]
    )
    seats = _recent().filter(user__in=[pair["user"] for pair in pairs])
    played = Counter(seats.values_list("user", flat=True))
    met = Counter(seats.values_list("user", "match__seats__user"))
    rows = [
        {**pair, "played": played[pair["user"]], "together": met[pair["user"], pair["winner"]]}
        for pair in pairs
    ]
    return [row for row in rows if 2 * row["together"] >= row["played"]]


def late_players() -> list[Json]:
    late = _recent().filter(turns_missed__gt=0).values("user").annotate(matches=Count("pk"))
    often = [row["user"] for row in late.filter(matches__gte=LEAST).order_by("-matches")[:ROWS]]
    theirs = _recent().filter(user__in=often).values("user", name=F("user__username"))
    rows = theirs.annotate(played=Count("pk"), missed=Sum("turns_missed"), taken=Sum("turns_taken"))
    return [
        dict(row)
        for row in rows.order_by("-missed")
        if row["missed"] >= LEAST_SHARE_MISSED * (row["missed"] + row["taken"])
    ]


def _recent() -> QuerySet[Seat]:
    """People's seats in finished matches. Only those have a rank."""
    since = timezone.now() - timedelta(days=DAYS)
    return Seat.objects.filter(rank__isnull=False, user__isnull=False, match__updated_at__gte=since)
