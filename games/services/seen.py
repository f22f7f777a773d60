"""How far a player has looked, for all their devices."""

from accounts.models import User
from games import access
from games.store import index, log
from games.store.log import MatchId
from games.store.table import Table


def mark_seen(user: User, match_id: MatchId, seq: int | None = None) -> Table:
    """It only moves forward, so a slow device cannot bring old news back."""
    with log.locked(match_id) as table:
        row = table.seats[access.own_seat(table, user)]
        latest = table.position.last.seq
        seq = latest if seq is None else min(seq, latest)
        if seq > row.seen_seq:
            index.save_changes(row, {"seen_seq": seq})
            index.touch(table.match)
    return table
