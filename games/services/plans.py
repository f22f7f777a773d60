"""Leaving one's next move ready, dropping it, and playing it when its turn comes.

All of it happens under the match's lock, so a plan is either dropped in time or played, never both.
"""

from collections.abc import Sequence

from accounts import restrictions
from accounts.models import User
from games import access
from games.engine import plans
from games.engine.events import Event
from games.engine.plans import Option, Plan
from games.models import Match, Seat
from games.store import log
from games.store import plans as stored
from games.store.log import MatchId
from games.store.table import Table


def set_plan(user: User, match_id: MatchId, turn: int, options: Sequence[Option]) -> Table:
    """Leaves the user's next move ready, in place of any earlier plan."""
    with log.locked(match_id) as table:
        seat = table.seats[access.own_seat(table, user)]
        # The seat's copy of the user was read under the lock, and knows of a later suspension.
        restrictions.require_not(seat.user or user, "suspended")
        stored.save(seat, plans.make(table.state, seat.number, turn, options))
    return table


def drop_plan(user: User, match_id: MatchId) -> Table:
    """Drops the plan that waits. If it is too late, the view's `last_plan` tells what happened."""
    with log.locked(match_id) as table:
        seat = table.seats[access.own_seat(table, user)]
        if stored.waiting(seat):
            stored.save(seat, None)
    return table


def end_for_suspension(match: Match, user: User) -> None:
    """Ends the user's plan in a locked match. It needs no log, so a damaged one is no obstacle."""
    seat = match.seats.filter(user=user).first()
    if seat and stored.waiting(seat):
        stored.end(seat, "suspended", match.turn)


def settle(table: Table) -> list[Event]:
    """Ends the plans whose time is up, and gives the events of the one that is to be played.

    `advance` calls it after each step. With no plan at the table, it makes no query.
    """
    events: list[Event] = []
    for seat in table.seats:
        if plan := stored.waiting(seat):
            events += _settle_one(table, seat, plan)
    return events


def _settle_one(table: Table, seat: Seat, plan: Plan) -> list[Event]:
    state, user = table.state, seat.user
    if outcome := plans.ended_by(state, seat.number, plan):
        stored.end(seat, outcome, state.turn)
    elif user is None or not user.is_active or plan.for_turn < state.turn:
        stored.save(seat, None)  # the account is closed, or a release without plans played on
    elif restrictions.applies(user, "suspended"):
        stored.end(seat, "suspended", state.turn)
    elif plan.for_turn == state.turn:
        tried = plans.trials(state, seat.number, plan.options)
        events = plans.play(state, seat.number, tried)
        outcome = "played" if events else "none_fitted"
        stored.end(seat, outcome, state.turn, plans.trials_view(tried))
        return events
    return []
