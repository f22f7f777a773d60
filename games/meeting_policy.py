"""Who may meet or talk to whom. Creating, inviting, joining, the lobby and chat all ask here."""

from typing import TypeVar

from django.db.models import Exists, Model, OuterRef, QuerySet

from accounts import blocks, restrictions
from accounts.models import User
from games.models import Departure, Match, Seat
from games.store.table import Table

M = TypeVar("M", bound=Model)  # chat's `Message`, which lives a layer above


def may_play(user: User) -> bool:
    """Says whether the user may have a seat at all, whoever else is there."""
    return user.is_active


def may_be_invited(table: Table, guest: User) -> bool:
    return may_play(guest) and not is_blocked_at(table, guest)


def may_join(table: Table, user: User) -> bool:
    """Says whether the user may sit down. Whoever was removed needs a new invitation first."""
    removed = Departure.objects.filter(match=table.match, user=user, removed=True)
    return may_play(user) and not is_blocked_at(table, user) and not removed.exists()


def joinable_by(user: User, matches: QuerySet[Match]) -> QuerySet[Match]:
    """Keeps the matches that `may_join` would let the user into, for the lobby and `find`."""
    removed = Departure.objects.filter(match=OuterRef("pk"), user=user, removed=True)
    blocked = Seat.objects.filter(match=OuterRef("pk"), user__in=blocks.kept_apart_from(user))
    return matches.filter(~Exists(removed), ~Exists(blocked)) if may_play(user) else matches.none()


def require_may_talk(user: User) -> None:
    restrictions.require_not(user, "muted")


def shown(messages: QuerySet[M]) -> QuerySet[M]:
    """Drops the messages that nobody may read: hidden ones, and those of closed accounts."""
    return messages.filter(hidden=False, author__is_active=True)


def heard_by(reader: User, messages: QuerySet[M]) -> QuerySet[M]:
    """Drops the messages that are kept from this reader alone."""
    return messages.exclude(author__in=blocks.kept_apart_from(reader))


def is_blocked_at(table: Table, user: User) -> bool:
    return blocks.stands_between(user, (seat.user_id for seat in table.seats))
