"""Blocking someone, and what that does to the matches that the two share."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts import children
from accounts.lib.errors import invalid
from accounts.models import Block, User
from games import meeting_policy
from games.chat import services as chat
from games.ratings.selectors import account_named
from games.services import friendships, lobby
from games.store import log
from games.store.broken_matches import skipped_if_broken


def block(user: User, username: str) -> None:
    """Blocks someone, parts the two, and cancels their invitations. If cut short, call it again."""
    other = account_named(username, user)
    if other == user:
        raise invalid("username", "yourself", _("You cannot block yourself."))
    children.require_not_family(user, other)
    with transaction.atomic():
        friendships.part(user, other)
        Block.objects.get_or_create(blocker=user, blocked=other)
    theirs = other.seats.filter(ended_at=None).values("match")
    waiting = user.seats.filter(ended_at=None, match__status="waiting", match__in=theirs)
    for match_id in waiting.values_list("match", flat=True):
        _cancel_invitation(match_id, user, other)
    _recount_chat(user, other)


def unblock(user: User, username: str) -> None:
    other = account_named(username, user)
    with transaction.atomic():
        Block.objects.filter(blocker=user, blocked=other).delete()
    _recount_chat(user, other)


def made_by(user: User) -> QuerySet[Block]:
    blocks = user.blocks.filter(blocked__is_active=True).select_related("blocked")
    return meeting_policy.without_withheld(blocks, "blocked").order_by("-created_at", "blocked_id")


def _cancel_invitation(match_id: UUID, user: User, other: User) -> None:
    """Cancels an invitation that would seat the two together. Of two, the blocker's goes."""
    with skipped_if_broken(), log.locked(match_id) as table:
        seats = [table.seat_of(user), table.seat_of(other)]
        invited = [seat for seat in seats if seat in table.state.seats_that_are("invited")]
        if table.state.status == "waiting" and None not in seats and invited:
            lobby.vacate(table, invited[0], by=user)


def _recount_chat(user: User, other: User) -> None:
    chat.recount_for(user, other)
    chat.recount_for(other, user)
