"""Who may see a match, and who may act in it."""

from collections.abc import Collection
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games import meeting_policy
from games.engine.rules import CREATOR
from games.models import Match
from games.store.log import no_such_match
from games.store.table import Table


def viewer_seat(table: Table, user: User) -> int | None:
    """Gives the user's seat, or None for a watcher. One who may not watch is told "not found"."""
    seat = table.seat_of(user)
    if seat is None and not may_watch(table, user):
        raise no_such_match()
    if meeting_policy.is_withheld_offer(table, user):
        raise no_such_match()
    return seat


def may_watch(table: Table, user: User) -> bool:
    """Says whether the user may see the match with no seat in it."""
    if table.state.settings.visibility == "public":
        return not user.is_child
    return bool(private_watchers([table.match.id], [user.id]))


def private_watchers(
    match_ids: Collection[UUID], user_ids: Collection[UUID]
) -> set[tuple[UUID, UUID]]:
    """Gives the pairs of a private match's id and the id of a user who may watch it.

    Those are its club's members, or else its tournament's organiser and players, and the guardians
    of its children. A guardian waits for the start, since whoever sees an open table may sit down.
    """
    matches = Match.objects.filter(pk__in=match_ids)
    members = matches.filter(club__memberships__user__in=user_ids)
    members = members.exclude(meeting_policy.children_outside_club())
    guardians = matches.filter(seats__user__guardian__in=user_ids).exclude(status="waiting")
    held = matches.filter(tournament__visibility__in=("private", "public"))
    players = held.filter(
        tournament__entries__user__in=user_ids,
        tournament__entries__status__in=("playing", "left", "absent"),
    )
    organisers = held.filter(tournament__organiser__in=user_ids)
    return set(
        members.values_list("id", "club__memberships__user").union(
            guardians.values_list("id", "seats__user__guardian"),
            players.values_list("id", "tournament__entries__user"),
            organisers.values_list("id", "tournament__organiser"),
        )
    )


def own_seat(table: Table, user: User) -> int:
    seat = viewer_seat(table, user)
    if seat is None:
        raise Refusal("forbidden", _("You are watching this match, and have no seat in it."))
    return seat


def require_host(table: Table, user: User) -> None:
    if own_seat(table, user) != CREATOR or table.match.tournament_id:
        raise Refusal("forbidden", _("Only the match's creator can do this."))


def require_no_tournament(table: Table) -> None:
    """Refuses what would let two players stretch a tournament, or strike a match from it."""
    if table.match.tournament_id:
        detail = _("In a tournament, nobody gives time or calls a match off.")
        raise Refusal("forbidden", detail)
