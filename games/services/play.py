"""Making a move, and noting which events a player has seen."""

from typing import NamedTuple

from accounts.models import User
from games import access
from games.engine import rules
from games.engine.events import Move
from games.services.advance import advance
from games.store import index, log
from games.store.log import MatchId
from games.store.table import Table


class Played(NamedTuple):
    table: Table
    is_new: bool  # False for a move that had been made already


def play(user: User, match_id: MatchId, turn: int, move: Move) -> Played:
    """Makes the user's move, and returns only once it is committed."""
    with log.locked(match_id) as table:
        events = rules.decide(table.state, access.own_seat(table, user), turn, move)
        advance(table, events)
    return Played(table, bool(events))


def mark_seen(user: User, match_id: MatchId, seq: int | None = None) -> Table:
    """Notes the last event seen. It never moves back, so a slow device brings no old news."""
    with log.locked(match_id) as table:
        row = table.seats[access.own_seat(table, user)]
        latest = table.position.last.seq
        seq = latest if seq is None else min(seq, latest)
        if seq > row.seen_seq:
            index.save_changes(row, {"seen_seq": seq})
            index.touch(table.match)
    return table
