"""What moderators may do to a match. Each function takes a locked table, and only appends."""

from accounts.models import User
from games.engine import endings, rules
from games.engine.events import DeadlineMoved
from games.services import lobby
from games.services.advance import advance
from games.store.table import Table

# Players see this as the reason. A moderator's own words could hold a name, and the log holds none.
REASON = "moderator"
CANCELLED = "cancelled"  # with its tournament


def extend(table: Table, seconds: int) -> None:
    rules.require_active(table.state)
    advance(table, [DeadlineMoved(REASON, seconds)])


def abort(table: Table) -> None:
    advance(table, endings.abort(table.state, REASON))


def abort_with_tournament(table: Table) -> None:
    advance(table, endings.abort(table.state, CANCELLED))


def annul(table: Table) -> None:
    advance(table, endings.annul(table.state, REASON))


def remove(table: Table, user: User) -> None:
    """Forfeits a running seat, or frees a waiting one. A waiting match ends without its host."""
    seat = table.seat_of(user)
    if seat is None or table.state.is_over:
        return
    if table.state.status == "waiting" and seat == rules.CREATOR:
        advance(table, endings.abort(table.state, "creator_removed"))
    elif table.state.status == "waiting":
        lobby.vacate(table, seat)
    else:
        advance(table, endings.forfeit(table.state, seat, "removed"))
