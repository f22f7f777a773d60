"""What a view says about the clock of the turn under way."""

from datetime import UTC, datetime

from games.engine import clock
from games.engine.clock import Stop
from games.engine.payloads import Json
from games.models import Match
from games.store.table import Table, zone_named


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


def stop_in_index(match: Match, now: datetime) -> Stop | None:
    """The pause or vacation that holds a match's clock, for a list: it needs no replay or query.

    Fetch the match with its seats and their users.
    """
    if match.to_move is None or match.deadline is None or match.deadline <= now:
        return None
    seat, settings = match.seats.all()[match.to_move], match.settings
    pauses = settings.pauses if seat.time_zone else ()
    zone = zone_named(seat.time_zone or "UTC")
    turn = clock.TurnClock(now, settings.turn_seconds, pauses=pauses, zone=zone)
    user = seat.user if match.waits_for_vacation else None
    if user and user.vacation_from and user.vacation_until:
        turn = turn.stopped("vacation", [clock.span(user.vacation_from, user.vacation_until)])
    return turn.stop_at(now)


def _vacation(table: Table, now: datetime) -> Stop | None:
    """The vacation for which a plain clock stands still."""
    ends = [each.paused_until for each in table.state.extensions if each.paused_until]
    if ends and (end := datetime.fromtimestamp(ends[-1], UTC)) > now:
        return Stop(now, end, "vacation")
    return None
