"""The limit on rated matches among the same people, and foretelling that a match will pass it."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Count
from django.utils import timezone

from accounts.auth.tokens import digest_of
from accounts.models import User
from games.engine.payloads import Json
from games.ratings.models import RatedStart

MATCHES_A_WEEK = 5


def people_key(user_ids: Iterable[UUID]) -> str:
    return digest_of(" ".join(map(str, sorted(user_ids))))


def at_the_limit(people: Collection[str], now: datetime) -> set[str]:
    """Picks the keys of those groups who have started all their rated matches of the week."""
    lately = RatedStart.objects.filter(people__in=people, at__gt=now - timedelta(weeks=1))
    counted = lately.exclude(match__status__in=("aborted", "annulled")).values("people")
    full = counted.annotate(starts=Count("pk")).filter(starts__gte=MATCHES_A_WEEK)
    return set(full.values_list("people", flat=True))


def will_be_unrated(user: User, matches: Iterable[Json]) -> set[UUID]:
    """Picks the ids of the rated matches that would be unrated if they began now with `user`.

    It takes views or summaries, and makes one query at most. While a seat is still anyone's,
    nothing can be said. For a match that is over, the answer is about its rematch.
    """
    people = {}
    for match in matches:
        user_ids = {user.id, *(seat["user_id"] for seat in match["seats"] if seat["user_id"])}
        is_wanted = match["settings"]["rated"] or match.get("unrated_reason")
        if is_wanted and match["status"] != "active" and len(user_ids) == len(match["seats"]):
            people[match["id"]] = people_key(user_ids)
    full = at_the_limit(list(people.values()), timezone.now())
    return {match_id for match_id, key in people.items() if key in full}
