"""Where the logs that this process read lately stood, so that it replays only what is new.

It holds nothing that the log cannot rebuild, and `games.log` checks an entry before trusting it.
"""

import threading
from collections import OrderedDict
from uuid import UUID

from games.table import Position

CAPACITY = 1000

_positions: OrderedDict[UUID, Position] = OrderedDict()
_lock = threading.Lock()


def recall(match_id: UUID) -> Position | None:
    return _positions.get(match_id)


def remember(match_id: UUID, position: Position) -> None:
    with _lock:
        _positions[match_id] = position
        _positions.move_to_end(match_id)
        if len(_positions) > CAPACITY:
            _positions.popitem(last=False)


def forget_all() -> None:
    with _lock:
        _positions.clear()
