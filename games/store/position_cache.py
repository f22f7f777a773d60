"""Where the logs that this process read lately stood, so that it replays only what is new.

It holds nothing that the log cannot rebuild, and `log` checks an entry before trusting it.
"""

import threading
from collections import OrderedDict
from datetime import datetime
from uuid import UUID

from games.models import Match
from games.store.table import Position

CAPACITY = 1000

_positions: OrderedDict[UUID, tuple[Position, datetime]] = OrderedDict()
_lock = threading.Lock()


def recall(match: Match) -> tuple[Position | None, bool]:
    """The match's last known position, and whether its row is unchanged since then."""
    position, updated_at = _positions.get(match.id, (None, None))
    return position, bool(
        position and (position.last.seq, updated_at) == (match.seq, match.updated_at)
    )


def remember(match: Match, position: Position) -> None:
    with _lock:
        _positions[match.id] = position, match.updated_at
        _positions.move_to_end(match.id)
        if len(_positions) > CAPACITY:
            _positions.popitem(last=False)


def forget_all() -> None:
    with _lock:
        _positions.clear()
