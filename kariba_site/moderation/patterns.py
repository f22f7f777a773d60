"""Finds patterns of play for the panel's Signals page. Each has innocent explanations."""

from collections import Counter, defaultdict
from datetime import timedelta
from uuid import UUID

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, Sum, UUIDField
from django.utils import timezone

from accounts.models import Block, Friendship, User
from accounts.names import marked
from games.engine.payloads import Json
from games.models import Match, Seat
from games.notifications.models import Notification

DAYS = 30
QUICK_TURNS = 10
LEAST = 3  # quick forfeits, matches with a missed turn, or people who turned away
MISSED_ONE_IN = 10  # turns
ROWS = 50


def feeding_pairs() -> list[Json]:
    """Pairs where one often forfeits early to the other, and plays mostly with them."""
    pairs = _quick_forfeits()
    seats = _seats_in(_recent()).filter(user__in={user for user, _ in pairs})
    played = Counter(seats.values_list("user", flat=True))
    met = Counter(seats.values_list("user", "match__seats__user"))
    rows: list[Json] = [
        {"user": user, "winner": winner, "quick": quick, "played": played[user], "together": both}
        for (user, winner), quick in pairs.items()
        if 2 * (both := met[user, winner]) >= played[user]
    ][:ROWS]
    names = _names([row[role] for row in rows for role in ("user", "winner")])
    return [
        {**row, "name": names.get(row["user"]), "winner_name": names.get(row["winner"])}
        for row in rows
    ]


def late_players() -> list[Json]:
    everyone = _seats_in(_recent()).values("user")
    counted = everyone.annotate(
        played=Count("pk"),
        late=Count("pk", filter=Q(turns_missed__gt=0)),
        missed=Sum("turns_missed"),
        taken=Sum("turns_taken"),
    )
    often = counted.filter(late__gte=LEAST, taken__lte=F("missed") * (MISSED_ONE_IN - 1))
    rows = [row for row in often.order_by("-missed") if row["user"]][:ROWS]  # bots have none
    names = _names([row["user"] for row in rows])
    return [{**row, "name": names.get(row["user"])} for row in rows]


def shunned_newcomers() -> list[Json]:
    """New accounts that several people have blocked, or declined as a host or as a friend."""
    new = User.objects.filter(joined_at__gte=timezone.now() - timedelta(days=DAYS), is_active=True)
    blockers: defaultdict[UUID, set[UUID]] = defaultdict(set)
    decliners: defaultdict[UUID, set[UUID]] = defaultdict(set)
    for user, other in Block.objects.filter(blocked__in=new).values_list("blocked", "blocker"):
        blockers[user].add(other)
    # Only its notification tells a declined invitation from a withdrawn one.
    declined = Notification.objects.filter(user__in=new, type="invitation_declined")
    refused = Friendship.objects.filter(other__in=new, refusals__gt=0).values_list("other", "user")
    for user, other in (*declined.exclude(actor=None).values_list("user", "actor"), *refused):
        decliners[user].add(other)
    people = Counter(
        {each: len(blockers[each] | decliners[each]) for each in {*blockers, *decliners}}
    )
    shown = {user: count for user, count in people.most_common(ROWS) if count >= LEAST}
    users = User.objects.in_bulk(list(shown))
    return [
        {"who": users[each], "blocked": len(blockers[each]), "declined": len(decliners[each])}
        for each in shown
        if each in users
    ]


def _quick_forfeits() -> dict[tuple[UUID, UUID], int]:
    """Counts early forfeits by (loser, winner), most first."""
    seats = _seats_in(_recent().filter(turn__lte=QUICK_TURNS))
    winner = Seat.objects.filter(match=OuterRef("match"), rank=1, user__isnull=False)
    gave_up = seats.filter(status__in=("resigned", "timed_out"))
    pairs = Counter(gave_up.values_list("user", Subquery(winner.values("user")[:1], UUIDField())))
    return {pair: times for pair, times in pairs.most_common() if times >= LEAST and all(pair)}


def _recent() -> QuerySet[Match]:
    since = timezone.now() - timedelta(days=DAYS)
    return Match.objects.filter(status="finished", updated_at__gte=since)


def _seats_in(matches: QuerySet[Match]) -> QuerySet[Seat]:
    """The seats of these matches, by subquery: SQLite would start a join from all seats."""
    return Seat.objects.filter(match__in=matches)


def _names(ids: list[UUID]) -> dict[UUID, str]:
    found = User.objects.filter(pk__in=ids).values_list("pk", "username", "is_bot")
    return {user_id: marked(name, is_bot) for user_id, name, is_bot in found}
