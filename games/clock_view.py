"""What a view says about the clock of the turn under way."""

from datetime import UTC, datetime

from games.engine import clock
from games.engine.clock import Stop
from games.engine.payloads import Json
from games.store.table import Table


def clock_view(table: Table, seat: int | None, now: datetime) -> Json | None:
    """Says whether the clock stands still at `now`, and when the reserve is drawn on.

    A pause that is yet to come would tell of the mover's zone, so only they are told of it.
    """
    if table.deadline is None:
        return None
    stop = reserve_from = stops_at = None
    if clock.is_plain(table.state.settings):
        stop = _vacation(table, now)
    else:
        turn = table.turn_clock
        stop = turn.stop_at(now) if now < table.deadline else None
        reserve_from = turn.reserve_from if turn.reserve_seconds else None
        if seat == table.state.to_move and not stop and turn.runs_until(now) < table.deadline:
            stops_at = turn.runs_until(now)
    return {
        "stopped_for": stop and stop.reason,
        "stopped_until": stop and stop.end,
        "stops_at": stops_at,
        "reserve_from": reserve_from,
    }


def _vacation(table: Table, now: datetime) -> Stop | None:
    """The vacation for which a plain clock stands still."""
    ends = [each.paused_until for each in table.state.extensions if each.paused_until]
    if ends and (end := datetime.fromtimestamp(ends[-1], UTC)) > now:
        return Stop(now, end, "vacation")
    return None
