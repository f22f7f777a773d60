"""Changes to who is in a club and who runs it. Call them with the club `locked`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import restrictions
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import club_access, meeting_policy
from games.club_access import ClubId
from games.clubs import limits
from games.clubs.models import MEMBER, ORGANISER, Club, Membership
from games.notifications import outbox


@contextmanager
def locked(club_id: ClubId) -> Iterator[Club]:
    """Locks an open club, so that its members and their roles stay put until the block ends."""
    with transaction.atomic():
        clubs = Club.objects.select_for_update(no_key=True).filter(closed_at=None)
        if (club := clubs.filter(pk=club_id).first()) is None:
            raise club_access.no_such_club()
        yield club


def add(club: Club, user: User, role: str = MEMBER) -> bool:
    """Makes the user a member, within the limits. Says whether they are new."""
    if club_access.role_in(user, club.id):
        return False
    # With the user locked, neither an erasure nor their joining another club can slip between.
    if not meeting_policy.may_play(User.objects.locked(user)) or is_barred(club, user):
        raise Refusal("forbidden", _("%(name)s cannot join this club.") % {"name": user.username})
    if user.memberships.count() >= limits.CLUBS_FOR_A_USER:
        message = _("Nobody may be in more than %(most)d clubs. Leave one first.")
        raise invalid("club", "too_many", message % {"most": limits.CLUBS_FOR_A_USER})
    if club.memberships.count() >= limits.MEMBERS:
        message = _("This club is full: it has %(most)d members.")
        raise invalid("club", "full", message % {"most": limits.MEMBERS})
    Membership.objects.create(club=club, user=user, role=role)
    return True


def is_barred(club: Club, user: User) -> bool:
    return club.bars.filter(user=user).exists()


def drop(club: Club, user: User) -> bool:
    """Ends a membership, and says whether there was one.

    If that leaves no organiser, and nobody who could become one, the club closes.
    """
    if not club.memberships.filter(user=user).delete()[0]:
        return False
    keep_an_organiser(club)
    if not club.memberships.filter(role=ORGANISER).exists():
        close(club)
    return True


def keep_an_organiser(club: Club) -> None:
    """If no organiser can act again, appoints the longest-standing member who can.

    Someone who is suspended for a time is passed over while there is anyone else.
    """
    if lasting(club).filter(role=ORGANISER).exists():
        return
    adults = lasting(club).filter(user__guardian=None, user__is_bot=False)
    heirs = adults.select_related("user").order_by("joined_at", "id")
    if heir := meeting_policy.without_withheld(heirs).first() or heirs.first():
        appoint(club, heir)


def lasting(club: Club) -> QuerySet[Membership]:
    """The members who are neither being erased, nor banned or suspended with no end."""
    members = club.memberships.filter(user__is_active=True)
    return members.exclude(user__suspended_until=restrictions.FOR_GOOD)


def appoint(club: Club, membership: Membership, by: User | None = None) -> None:
    membership.role = ORGANISER
    membership.save(update_fields=["role"])
    tell(club, "club_appointed", [membership.user_id], by, succeeded=by is None)


def close(
    club: Club, by: User | None = None, *, by_moderator: bool = False, reason: str = ""
) -> None:
    """Closes a club for good, and tells its members. The row stays until it is pruned."""
    members = club.memberships.values_list("user", flat=True)
    if reason:  # it is for the organisers alone
        organisers, members = members.filter(role=ORGANISER), members.exclude(role=ORGANISER)
        tell(club, "club_closed", organisers, by, by_moderator=by_moderator, reason=reason)
    tell(club, "club_closed", members, by, by_moderator=by_moderator)
    club.memberships.all().delete()
    club.bars.all().delete()
    club.closed_at = timezone.now()
    club.save(update_fields=["closed_at"])


def tell(
    club: Club, kind: str, readers: Iterable[UUID], by: User | None = None, **facts: bool | str
) -> None:
    """Notifies the readers, all but the one who did it."""
    others = [reader for reader in readers if by is None or reader != by.id]
    outbox.tell_of_club(club.id, kind, others, by, {"club": str(club.id), **facts})
