"""The one way in: whatever happens in a match, it happens through `advance`."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from accounts.lib.background import nudge
from games.bots import levels
from games.engine import rules, view
from games.engine.events import DeadlineMoved, Event, Move
from games.engine.replay import replay
from games.engine.state import State
from games.notifications import outbox
from games.ratings import services as ratings
from games.services import pauses
from games.store import clock_steps, log
from games.store.table import Table

THINKING = "thinking.sweep"


def advance(table: Table, events: Sequence[Event]) -> None:
    """Appends `events` to a locked table, with all that follows: bots, the clock and notices."""
    if not events:
        return
    now = clock_steps.checked_now()
    added = []
    while events:
        added += log.append(table, events, now, _deadline_after(table, events, now))
        events = (
            ratings.follow(table, events)
            or _instant_moves(table.state)
            or pauses.for_vacation(table, now)
        )
    outbox.queue(table, added)
    if table.match.bot_to_move:
        nudge(THINKING)


def stand_in_move(state: State) -> Move:
    return _move_of(levels.STAND_IN, state)


def _deadline_after(table: Table, events: Sequence[Event], now: datetime) -> datetime | None:
    state = replay(events, table.state)
    if state.to_move is None:
        return None
    if table.deadline is None or state.turn != table.state.turn:
        return now + timedelta(seconds=state.settings.turn_seconds)
    moved = sum(event.seconds for event in events if isinstance(event, DeadlineMoved))
    return table.deadline + timedelta(seconds=moved)


def _instant_moves(state: State) -> list[Event]:
    """Simple bots and the stand-ins of forfeited seats take no time, so they need no worker."""
    events: list[Event] = []
    while (number := state.to_move) is not None:
        seat = state.seats[number]
        forfeited = seat.status != "playing"
        if not (seat.bot or forfeited) or seat.bot in levels.THINKERS:
            break
        move = _move_of(seat.bot or levels.STAND_IN, state)
        made = rules.decide(state, number, state.turn, move, auto=forfeited)
        events, state = [*events, *made], replay(made, state)
    return events


def _move_of(level: str, state: State) -> Move:
    return view.move_from(levels.choose(level, view.state_view(state, state.to_move)))
