"""What follows in a club's matches when someone leaves it, or it closes.

Call these after the commit: each match gets a transaction of its own, and a repeat does no harm.
`sweep` does what a crash left undone. Matches that have begun go on for their players.
"""

from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from accounts.lib.compiled import Query
from accounts.models import User
from games import meeting_policy
from games.clubs.models import Membership
from games.engine.rules import CREATOR
from games.models import Match, Seat
from games.services import lobby
from games.store import log
from games.store.broken_matches import skipped_if_broken
from games.tournaments import services as tournaments
from games.tournaments.models import LIVE, Entry, Tournament

BATCH = 50


def member_left(club_id: UUID, user: User) -> None:
    """Frees the user's seats at the club's open tables, and calls off those that they host."""
    tournaments.member_left(club_id, user)
    for match_id in _open_tables(club_id, seats__user=user, seats__ended_at=None):
        with skipped_if_broken(), log.locked(match_id) as table:
            seat, is_out = table.seat_of(user), meeting_policy.is_outsider(table.match, user)
            if table.state.status == "waiting" and seat is not None and is_out:
                lobby.vacate(table, seat)


def club_closed(club_id: UUID) -> None:
    """Calls off the club's open tables, and cancels its tournaments."""
    tournaments.club_closed(club_id)
    for match_id in _open_tables(club_id):
        with skipped_if_broken(), log.locked(match_id) as table:
            if table.state.status == "waiting":
                lobby.vacate(table, CREATOR)


def sweep() -> None:
    """Follows up closed clubs and former members that still have something open."""
    closed, left = _left_undone()
    for club_id in {club_id for (club_id,) in closed.values()}:
        club_closed(club_id)
    for club_id, user_id in left.values():
        if user := User.objects.filter(pk=user_id).first():
            member_left(club_id, user)


@cache
def _left_undone() -> tuple[Query[Any], Query[Any]]:
    """Queries for closed clubs with a live tournament, and for a club and someone who left it."""
    live = Tournament.objects.filter(club__isnull=False, status__in=LIVE)
    seats = Seat.objects.filter(match__status="waiting", match__set_aside_at=None)
    entries = Entry.objects.filter(tournament__status="open", status__in=("invited", "playing"))
    left = _of_outsiders(seats, "match__club", "user").union(
        _of_outsiders(entries, "tournament__club", "user"), _of_outsiders(live, "club", "organiser")
    )
    closed = live.filter(club__closed_at__isnull=False).values_list("club")
    return Query(closed), Query(left[:BATCH])


def _of_outsiders(rows: QuerySet[Any], club: str, user: str) -> QuerySet[Any, Any]:
    """The pairs of ids in the fields `club` and `user`, where that user is not in that club."""
    membership = Membership.objects.filter(club=OuterRef(club), user=OuterRef(user))
    in_a_club = rows.filter(**{f"{club}__isnull": False, f"{user}__isnull": False})
    return in_a_club.filter(~Exists(membership)).values_list(club, user)


def _open_tables(club_id: UUID, **wanted: User | None) -> list[UUID]:
    tables = Match.objects.filter(club=club_id, status="waiting", **wanted)
    return list(tables.values_list("id", flat=True))
