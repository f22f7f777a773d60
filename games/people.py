"""Finding people: friends, recent opponents, names, and one's record against someone."""

import sys
from collections.abc import Iterable
from uuid import UUID

from django.db import connection
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When

from accounts import friends, names
from accounts.models import Friendship, User
from games import meeting_policy
from games.engine.payloads import Json
from games.models import Match, Seat

RECENT_MATCHES = 50  # in which to look for recent opponents
LATEST_OPPONENTS = 3  # who are suggested before friends
RELATIONS = ("friend", "opponent", None)  # by a row's `distance`


def search(user: User, start: str = "") -> QuerySet[User]:
    """Lists those whose name has this start: friends, then recent opponents, then the rest.

    With no start it lists only the first two kinds.
    """
    return _found(user, start, _recent_opponents(user)).order_by("distance", "username_key")


def suggested(user: User, most: int) -> list[User]:
    """Gives those whom the user is likeliest to want a match with. The latest opponents lead."""
    recent = _recent_opponents(user)
    latest = [When(pk=each, then=place) for place, each in enumerate(recent[:LATEST_OPPONENTS])]
    found = _found(user, "", recent).alias(latest=Case(*latest, default=LATEST_OPPONENTS))
    return list(found.order_by("latest", "distance", "username_key")[:most])


def not_yet_asked(user: User, ids: Iterable[UUID]) -> QuerySet[User]:
    """Keeps those to whom the user could send a friend request, or whose request waits."""
    settled = user.friendships.filter(status__in=(friends.FRIEND, friends.SENT)).values("other")
    others = meeting_policy.shown_to(user, User.objects.filter(pk__in=ids))
    unsettled = others.exclude(pk__in=settled).order_by("username_key")
    return unsettled.none() if user.is_child else unsettled


def person_view(person: User) -> Json:
    """Gives a row of `search`."""
    return {**who(person), "relation": RELATIONS[vars(person)["distance"]]}


def friendships(user: User, *, for_guardian: bool = False) -> QuerySet[Friendship]:
    """Lists requests received, friends, then requests sent, each by name.

    A child's requests may come from strangers, so only its guardian sees them.
    """
    shown = [friends.FRIEND] if user.is_child and not for_guardian else friends.SHOWN
    rows = user.friendships.filter(status__in=shown, other__is_active=True)
    group = Case(
        When(status=friends.RECEIVED, then=0), When(status=friends.FRIEND, then=1), default=2
    )
    rows = meeting_policy.without_withheld(rows, "other").select_related("other")
    return rows.annotate(group=group, name=F("other__username_key")).order_by("group", "name")


def friendship_view(other: User, status: str) -> Json:
    return {**who(other), "status": status}


def between(user: User, other: User) -> Json:
    """Gives what a profile adds for its reader."""
    status = friends.status_between(user, other)
    return {
        "against_me": _record(user, other),
        "friendship": status if status in friends.SHOWN else None,
    }


def shared_with(other: User, matches: QuerySet[Match]) -> QuerySet[Match]:
    """Keeps the matches in which `other` has a seat. With a join, SQLite reads all their past."""
    return matches.filter(Exists(other.seats.filter(match=OuterRef("pk"))))


def who(user: User | None) -> Json:
    """Gives the fields that name a person in any list. None is someone who may not be named."""
    return {
        "user_id": user and user.id,
        "username": user and user.username,
        "animal": user and user.animal,
        "is_bot": bool(user and user.is_bot),
    }


def _record(user: User, other: User) -> Json:
    """Counts finished matches by which of the two ranked higher, whoever else played."""
    same = OuterRef("match")  # as a range, or SQLite goes by an index that lacks the rank
    theirs = other.seats.filter(match__gte=same, match__lte=same, rank__isnull=False).values("rank")
    leads = user.seats.filter(rank__isnull=False).annotate(lead=Subquery(theirs) - F("rank"))
    counts = {} if user == other else dict(leads.values_list("lead").annotate(count=Count("*")))
    won = sum(count for lead, count in counts.items() if lead and lead > 0)
    lost = sum(count for lead, count in counts.items() if lead and lead < 0)
    tied = counts.get(0, 0)
    return {"played": won + lost + tied, "won": won, "lost": lost, "tied": tied}


def _recent_opponents(user: User) -> list[UUID]:
    """Gives ids, latest first. A match must have started, so inviting puts nobody here."""
    latest = user.seats.order_by("-pk").values("match")[:RECENT_MATCHES]
    seats = Seat.objects.filter(match__in=latest, user__isnull=False).exclude(user=user)
    rows = seats.order_by("-pk").values_list("user", "match__status")
    # The status is tested here, or SQLite would go by its index, through everyone's matches.
    return list(dict.fromkeys(each for each, status in rows if status in ("active", "finished")))


def _found(user: User, start: str, recent: list[UUID]) -> QuerySet[User]:
    is_friend, is_recent = Q(pk__in=friends.of(user)), Q(pk__in=recent)
    key = names.key_of(start.replace("\0", "?"))
    found = User.objects.filter(_starts_with(key) if key else is_friend | is_recent)
    distance = Case(When(is_friend, then=0), When(is_recent, then=1), default=2)
    return meeting_policy.invitable_by(user, found).annotate(distance=distance)


def _starts_with(key: str) -> Q:
    if connection.vendor == "sqlite":  # whose LIKE would use no index
        return Q(username_key__gte=key, username_key__lt=key + chr(sys.maxunicode))
    return Q(username_key__startswith=key)
