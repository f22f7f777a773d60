"""Who may see a match, and who may act in it."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games import club_access, meeting_policy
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
    """Says whether the user may see the match with no seat in it. See also `private_watchers`."""
    children = [seat.user for seat in table.seats if seat.user and seat.user.is_child]
    if table.state.status != "waiting" and any(each.guardian_id == user.id for each in children):
        return True  # only once it has begun, since whoever sees an open table may sit down at it
    if table.state.settings.visibility == "public":
        return not user.is_child
    if any(meeting_policy.is_outsider(table.match, each) for each in children):
        return False
    if table.match.tournament_id and not table.match.club_id:
        return bool(_tournament_watchers([table.match.id], [user.id]))
    return club_access.role_in(user, table.match.club_id) is not None


def private_watchers(
    match_ids: Collection[UUID], user_ids: Collection[UUID]
) -> set[tuple[UUID, UUID]]:
    """`may_watch` for many private matches and users at once: the pairs of ids that may."""
    members = Match.objects.filter(pk__in=match_ids, club__memberships__user__in=user_ids)
    members = members.exclude(meeting_policy.children_outside_club())
    guardians = Match.objects.filter(pk__in=match_ids, seats__user__guardian__in=user_ids)
    return set(
        members.values_list("id", "club__memberships__user").union(
            guardians.exclude(status="waiting").values_list("id", "seats__user__guardian"),
            _tournament_watchers(match_ids, user_ids),
        )
    )


def _tournament_watchers(
    match_ids: Collection[UUID], user_ids: Collection[UUID]
) -> QuerySet[Match, Any]:
    """The pairs of a match and its tournament's organiser or player. A club's go by the club."""
    held = Match.objects.filter(pk__in=match_ids, tournament__visibility__in=("private", "public"))
    players = held.filter(
        tournament__entries__user__in=user_ids,
        tournament__entries__status__in=("playing", "left", "absent"),
    )
    organisers = held.filter(tournament__organiser__in=user_ids)
    return players.values_list("id", "tournament__entries__user").union(
        organisers.values_list("id", "tournament__organiser")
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
