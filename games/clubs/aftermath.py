"""What follows in a club's matches when someone leaves it, or it closes.

Call these after the commit: each match gets a transaction of its own, and a repeat does no harm.
Matches that have begun go on for their players.
"""

from uuid import UUID

from accounts.models import User
from games.engine.rules import CREATOR
from games.models import Match
from games.services import lobby
from games.store import log
from games.store.broken_matches import skipped_if_broken
from games.tournaments import services as tournaments


def member_left(club_id: UUID, user: User) -> None:
    """Frees the user's seats at the club's open tables, and calls off those that they host."""
    tournaments.member_left(club_id, user)
    for match_id in _open_tables(club_id, seats__user=user):
        with skipped_if_broken(), log.locked(match_id) as table:
            if table.state.status == "waiting" and (seat := table.seat_of(user)) is not None:
                lobby.vacate(table, seat)


def club_closed(club_id: UUID) -> None:
    """Calls off the club's open tables, and cancels its tournaments."""
    tournaments.club_closed(club_id)
    for match_id in _open_tables(club_id):
        with skipped_if_broken(), log.locked(match_id) as table:
            if table.state.status == "waiting":
                lobby.vacate(table, CREATOR)


def _open_tables(club_id: UUID, **wanted: User) -> list[UUID]:
    tables = Match.objects.filter(club=club_id, status="waiting", **wanted)
    return list(tables.values_list("id", flat=True))
