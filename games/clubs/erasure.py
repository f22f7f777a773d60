"""Taking an erased account out of clubs. Each step commits alone, and may be done twice."""

import uuid
from contextlib import suppress

from django.db import transaction

from accounts.lib.errors import Refusal
from accounts.models import User
from games import meeting_policy
from games.clubs import services, standings
from games.clubs.models import Club
from games.models import Seat


def erase(user: User) -> None:
    """Call it once the account is closed, and before its seats are emptied."""
    for club_id in list(user.memberships.values_list("club", flat=True)):
        with suppress(Refusal):  # it may have closed meanwhile
            services.leave(user, club_id)
    _delete_texts(user)
    _take_aliases(user)


def _delete_texts(user: User) -> None:
    """Deletes what they wrote. A club keeps its name, unless a sanction was withholding it."""
    for text in ("about", "notice"):
        with transaction.atomic():
            Club.objects.filter(**{f"{text}_by": user}).update(**{text: "", f"{text}_by": None})
    for club in Club.objects.filter(meeting_policy.withheld("name_by"), name_by=user):
        with transaction.atomic():
            still_theirs = Club.objects.filter(pk=club.pk, name_by=user)
            still_theirs.update(name=club.neutral_name, name_by=None)


def _take_aliases(user: User) -> None:
    """Gives their seats in each club one random id, so that its standings stay as they are."""
    seats = user.seats.filter(match__club__isnull=False, match__status__in=("active", "finished"))
    for club_id in set(seats.filter(alias=None).values_list("match__club", flat=True)):
        in_club = list(seats.filter(match__club=club_id).values_list("alias", flat=True).distinct())
        alias = next(filter(None, in_club), uuid.uuid4())
        with transaction.atomic():
            theirs = seats.filter(match__club=club_id).values("pk")
            Seat.objects.filter(pk__in=theirs, alias=None).update(alias=alias)
            standings.forget(club_id)
