"""The one way in: whatever happens in a match, it happens through `advance`."""

from collections.abc import Sequence
from datetime import datetime

from accounts.lib.background import nudge
from games.bots import levels
from games.engine import rules, view
from games.engine.events import RULINGS, DeadlineMoved, Event, GameStarted, Move
from games.engine.state import State
from games.notifications import outbox
from games.ratings import services as ratings
from games.services import plans, stops, time_owed
from games.store import clock_steps, index, log
from games.store.table import Table

THINKING = "thinking.sweep"
TOURNAMENTS = "deliveries.tournaments"


def advance(table: Table, events: Sequence[Event]) -> None:
    """Appends `events` to a locked table, with all that follows: plans, bots, clock and notices."""
    if not events:
        return
    before, now, added = table.state, clock_steps.checked_now(), []
    while events:
        added += table.add(stops.charged(table, events, now), now)
        events = _next_events(table, events, now)
    log.save(table, before, added, outbox.caused_by(table, added))
    if table.state.is_over and table.state.status != before.status:
        _match_ended(table)
    elif table.match.tournament_id and any(_is_ruling(entry.event) for entry in added):
        _call_tournament(table)
    if table.match.bot_to_move:
        nudge(THINKING)


def stand_in_move(state: State) -> Move:
    return _move_of(levels.STAND_IN, state)


def _next_events(table: Table, last: Sequence[Event], now: datetime) -> list[Event]:
    """What follows the `last` events at once, with nobody asking for it."""
    started = any(isinstance(event, GameStarted) and event.game_number == 1 for event in last)
    if started and (unrated := ratings.match_started(table)):
        return unrated
    return plans.settle(table) or _instant_move(table.state) or time_owed.for_vacation(table, now)


def _match_ended(table: Table) -> None:
    """Tells all that depends on a result that the match is finished, aborted or annulled.

    It runs once for each such change, under the match's lock, with the log and index written.
    """
    ratings.match_ended(table)
    if table.match.tournament_id:
        _call_tournament(table)
    for seat in table.seats:  # no clock needs it any more
        index.save_changes(seat, {"time_zone": ""})


def _call_tournament(table: Table) -> None:
    """Leaves a flag for the tournaments' sweep: a tournament may not be locked after its match."""
    index.save_changes(table.match, {"has_news": True})
    nudge(TOURNAMENTS)


def _is_ruling(event: Event) -> bool:
    return isinstance(event, DeadlineMoved) and event.reason in RULINGS


def _instant_move(state: State) -> list[Event]:
    """The move of a simple bot, or of a forfeited seat's stand-in. Neither needs a worker."""
    if (number := state.to_move) is None:
        return []
    seat = state.seats[number]
    forfeited = seat.status != "playing"
    if not (seat.bot or forfeited) or seat.bot in levels.THINKERS:
        return []
    move = _move_of(seat.bot or levels.STAND_IN, state)
    return rules.decide(state, number, state.turn, move, auto=forfeited)


def _move_of(level: str, state: State) -> Move:
    return view.move_from(levels.choose(level, view.state_view(state, state.to_move)))
