"""Caps on what one host has waiting for other people, so that a spammer leaves little behind."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.errors import invalid
from accounts.models import User
from games.engine.rules import CREATOR
from games.models import Match, Seat
from games.store.table import Table


class Caps(NamedTuple):
    offers: int  # public matches that wait for players
    invitations: int  # seats kept for guests who have not answered


USUAL = Caps(offers=30, invitations=100)
FOR_NEW_ACCOUNTS = Caps(offers=10, invitations=30)
NEW_FOR = timedelta(days=7)


def is_new(user: User) -> bool:
    return timezone.now() - user.joined_at < NEW_FOR


def caps_of(user: User) -> Caps:
    return FOR_NEW_ACCOUNTS if is_new(user) else USUAL


def check_offers(table: Table) -> None:
    """Refuses a match that was just made, if it is one offer too many for its host."""
    if table.state.status != "waiting" or table.state.settings.visibility != "public":
        return
    host = _locked_host(table)
    offers = Match.objects.filter(
        seats__user=host,
        seats__ended_at=None,
        seats__number=CREATOR,
        status="waiting",
        visibility="public",
    )
    if settings.RATE_LIMITS and offers.count() > (most := caps_of(host).offers):
        message = _("You may have %(most)d public matches waiting for players. Call one off first.")
        raise invalid("visibility", "too_many", message % {"most": most})


def check_invitations(table: Table, field: str) -> None:
    """Refuses an invitation that was just made, if it is one too many for the match's host."""
    host = _locked_host(table)
    hosted = host.seats.filter(ended_at=None, number=CREATOR, match__status="waiting")
    unanswered = Seat.objects.filter(match__in=hosted.values("match"), status="invited")
    if settings.RATE_LIMITS and unanswered.count() > (most := caps_of(host).invitations):
        message = _("You may have %(most)d unanswered invitations. Withdraw one first.")
        raise invalid(field, "too_many", message % {"most": most})


def _locked_host(table: Table) -> User:
    """Locks the host, so that of two requests at once the second counts what the first made."""
    return User.objects.locked(User(pk=table.seats[CREATOR].user_id))
