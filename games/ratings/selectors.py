"""A player's standing, as others see it."""

from uuid import UUID

from django.db.models import Count, Exists, F, Q, QuerySet, Sum
from django.utils.translation import gettext as _

from accounts import friends
from accounts.lib.errors import Refusal
from accounts.models import User
from games import meeting_policy
from games.engine.payloads import Json
from games.models import Match, Seat
from games.ratings import scale
from games.ratings.models import Rating, RatingChange
from games.selectors import with_seats


def player_named(username: str, viewer: User | None = None) -> User:
    """Gives the player whose profile is asked for. With no `viewer`, a child is not found."""
    user = account_named(username, viewer)
    if viewer and not meeting_policy.knows_of(viewer, user):
        raise _nobody()
    if meeting_policy.is_withheld(user):
        raise Refusal("not_found", _("This profile is not available."))
    return user


def name_of(user_id: UUID) -> str:
    """Gives the name that goes with an id, to look up under the same rules. Unknown gives ""."""
    return User.objects.filter(pk=user_id).values_list("username", flat=True).first() or ""


def account_named(username: str, viewer: User | None = None) -> User:
    """Gives a player even if they are withheld, since one may still want to block them."""
    user = User.objects.named(username)
    if user is None or not user.is_active:
        raise _nobody()
    if user.is_child and not (viewer and meeting_policy.has_met(viewer, user)):
        raise _nobody()
    return user


def _nobody() -> Refusal:
    return Refusal("not_found", _("Nobody has this name."))


def profile(user: User) -> Json:
    results = Seat.objects.filter(user=user, rank__isnull=False).aggregate(
        played=Count("pk"),
        won=Count("pk", filter=Q(rank=1)),
        forfeited=Count("pk", filter=~Q(status="playing")),
        taken=Sum("turns_taken", default=0),
        missed=Sum("turns_missed", default=0),
    )
    taken, missed = results.pop("taken"), results.pop("missed")
    return {
        "id": user.id,
        "username": user.username,
        "animal": user.animal,
        "is_bot": user.is_bot,
        "joined_at": user.joined_at,
        "rating": rating_view(Rating.objects.filter(user=user).first() or Rating()),
        "results": results,
        "in_time": round(taken / (taken + missed), 3) if taken + missed else None,
    }


def rating_view(rating: Rating) -> Json:
    value = scale.value_of(rating.mu)
    return {"value": value, "matches": rating.matches, "provisional": rating.provisional}


def public_matches(user: User) -> QuerySet[Match]:
    shown = Match.objects.filter(seats__user=user, seats__rank__isnull=False, visibility="public")
    shown = shown.filter(~Exists(meeting_policy.withheld_seats()))
    return with_seats(shown).annotate(dated=F("seats__ended_at")).order_by("-dated", "id")


def history(user: User) -> QuerySet[RatingChange]:
    changes = RatingChange.objects.filter(user=user).select_related("match")
    return changes.order_by("-at", "id")


def change_view(change: RatingChange, viewer: User) -> Json:
    may_see = change.match.visibility == "public" or change.user_id == viewer.id
    return {
        "at": change.at,
        "match": change.match_id if may_see else None,
        "before": scale.value_of(change.mu_before),
        "after": scale.value_of(change.mu_after),
        "reversed": change.reversed,
    }


def leaderboard() -> QuerySet[Rating]:
    """Everyone with a rating, best first. Provisional ones come after all settled ones."""
    rated = Rating.objects.filter(matches__gt=0, user__is_active=True).select_related("user")
    return meeting_policy.without_withheld(rated).order_by("provisional", "-mu", "user_id")


def among_friends(user: User, ratings: QuerySet[Rating]) -> QuerySet[Rating]:
    """Keeps the ratings of the user and their friends."""
    return ratings.filter(Q(user=user) | Q(user__in=friends.of(user)))


def place_of(rating: Rating, among: QuerySet[Rating] | None = None) -> int:
    """A rating's position in `leaderboard`, or in a part of it, from 1."""
    higher = Q(mu__gt=rating.mu) | Q(mu=rating.mu, user_id__lt=rating.user_id)
    ahead = Q(provisional__lt=rating.provisional) | Q(higher, provisional=rating.provisional)
    return (leaderboard() if among is None else among).filter(ahead).count() + 1
