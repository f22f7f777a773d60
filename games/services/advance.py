"""The one way in: whatever happens in a match, it happens through `advance`."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from games import log
from games.engine.events import Event
from games.engine.replay import replay
from games.table import Table


def advance(table: Table, events: Sequence[Event]) -> None:
    """Appends `events` to a locked table, and starts the clock of the turn that follows."""
    if not events:
        return
    now, state = timezone.now(), replay(events, table.state)
    turn_length = timedelta(seconds=state.settings.turn_seconds)
    log.append(table, events, now, None if state.to_move is None else now + turn_length)
