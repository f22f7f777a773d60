"""Conflicts of interest. A matter is left to whoever on the staff has the least."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import User
from games.clubs.models import ORGANISER, Membership
from games.models import Seat
from games.tournaments.models import Tournament
from kariba_site.moderation.models import Report


class Conflict(IntEnum):
    """From the least to the worst."""

    NONE = 0
    GAVE_IT = 1
    PLAYING = 2
    REPORTED = 3
    ON_STAFF = 4
    OWN_MATCH = 5
    OWN_TOURNAMENT = 6
    OWN_CLUB = 7
    OWN_CHILD = 8
    ONESELF = 9


WORDS = {
    Conflict.GAVE_IT: "You gave this sanction.",
    Conflict.PLAYING: "You are playing this person.",
    Conflict.REPORTED: "You have reported this person.",
    Conflict.ON_STAFF: "Only an operator acts on staff.",
    Conflict.OWN_MATCH: "This is a match of your own.",
    Conflict.OWN_TOURNAMENT: "You are in this tournament.",
    Conflict.OWN_CLUB: "You are in this club.",
    Conflict.OWN_CHILD: "This is about your child.",
    Conflict.ONESELF: "This is about you.",
}


def with_person(by: User, user: User | None, match_id: UUID | None = None) -> Conflict:
    """The worst conflict that `by` has with this person, or with what happened in this match."""
    if user == by:
        return Conflict.ONESELF
    if match_id and Seat.objects.filter(match=match_id, user=by).exists():
        return Conflict.OWN_MATCH
    return _with_any(by, [user] if user else [])


def with_match(by: User, match_id: UUID) -> Conflict:
    """Acting on a match means acting on everyone in it."""
    players = list(User.objects.filter(seats__match=match_id))
    return Conflict.OWN_MATCH if by in players else _with_any(by, players)


def with_club(by: User, club_id: UUID) -> Conflict:
    """Acting on a club means acting on its organisers."""
    members = Membership.objects.filter(club=club_id)
    organisers = [each.user for each in members.filter(role=ORGANISER).select_related("user")]
    if by in organisers:
        return Conflict.ONESELF
    if members.filter(user=by).exists():
        return Conflict.OWN_CLUB
    has_reported = Report.objects.filter(reporter=by, about=club_id, closed_at=None).exists()
    return max(_with_any(by, organisers), Conflict.REPORTED if has_reported else Conflict.NONE)


def with_tournament(by: User, tournament: Tournament) -> Conflict:
    """Acting on a tournament means acting on its organiser, and on its club if it has one."""
    entered = tournament.entries.exclude(status="invited")
    return max(
        with_person(by, tournament.organiser),
        with_club(by, tournament.club_id) if tournament.club_id else Conflict.NONE,
        Conflict.OWN_TOURNAMENT if entered.filter(user=by).exists() else Conflict.NONE,
        Conflict.OWN_CHILD if entered.filter(user__guardian=by).exists() else Conflict.NONE,
    )


def concerning(moderator: User) -> Q:
    """Matches the reports about a moderator, or about a club that they run or then ran."""
    run_today = Membership.objects.filter(user=moderator, role=ORGANISER).values("club")
    ran_then = Q(copy__has_key="organisers", copy__organisers__icontains=str(moderator.id))
    return Q(about=moderator.id) | Q(about__in=run_today) | Q(ran_then, reported=None)


def outranks(user: User, by: User) -> bool:
    return (user.is_staff or user.is_superuser) and not by.is_superuser


def colleagues(by: User) -> QuerySet[User]:
    """The others who can open the panel today."""
    has_right = (
        Q(is_superuser=True)
        | Q(groups__permissions__codename="moderate")
        | Q(user_permissions__codename="moderate")
    )
    staff = User.objects.filter(has_right, is_staff=True, is_active=True).distinct()
    return staff.exclude(pk=by.pk).exclude(suspended_until__gt=timezone.now())


def objection(
    by: User, conflict_of: Callable[[User], Conflict], others: Iterable[User]
) -> str | None:
    """Names the conflict of `by`, if another has a lesser one. A tie goes to an operator."""
    if not (mine := conflict_of(by)):
        return None
    rivals = ((conflict_of(each), not each.is_superuser) for each in others)
    return WORDS[mine] if any(each < (mine, not by.is_superuser) for each in rivals) else None


def _with_any(by: User, people: list[User]) -> Conflict:
    if any(each.guardian_id == by.id for each in people):
        return Conflict.OWN_CHILD
    if any(outranks(each, by) for each in people):
        return Conflict.ON_STAFF
    ids = [each.id for each in people]
    if Report.objects.filter(reporter=by, about__in=ids, closed_at=None).exists():
        return Conflict.REPORTED
    live = Seat.objects.filter(ended_at=None, status="playing")
    if live.filter(user__in=ids, match__in=live.filter(user=by).values("match")).exists():
        return Conflict.PLAYING
    return Conflict.NONE
