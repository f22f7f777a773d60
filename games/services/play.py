"""Making a move."""

from typing import NamedTuple

from accounts.models import User
from games import access
from games.engine import rules
from games.engine.events import Move
from games.services.advance import advance
from games.store import log
from games.store.log import MatchId
from games.store.table import Table


class Played(NamedTuple):
    table: Table
    is_new: bool  # False for a move that had been made already


def play(user: User, match_id: MatchId, turn: int, move: Move) -> Played:
    """Returns only once the move is committed."""
    with log.locked(match_id) as table:
        events = rules.decide(table.state, access.own_seat(table, user), turn, move)
        advance(table, events)
    return Played(table, bool(events))
