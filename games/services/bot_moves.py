"""Moves for the bots that search. They think with no lock held, in a worker of their own."""

import random

from games import selectors
from games.bots import levels
from games.engine import rules, view
from games.services.advance import advance
from games.store import log
from games.store.broken_matches import postponed_if_bad
from games.store.log import MatchId

BATCH = 20


def sweep() -> bool:
    """Makes a batch of the bots' moves that are due, and says whether there were any."""
    waiting = list(selectors.bot_turn_ids()[:BATCH])
    random.shuffle(waiting)  # so that two workers seldom think about the same move
    for match_id in waiting:
        with postponed_if_bad(match_id):
            take_turn(match_id)
    return bool(waiting)


def take_turn(match_id: MatchId) -> None:
    state = log.load(match_id).state
    seat = state.to_move
    if seat is None or not (level := state.seats[seat].bot):
        return
    move = view.move_from(levels.choose(level, view.state_view(state, seat)))
    with log.locked(match_id) as table:
        if (table.state.turn, table.state.to_move) == (state.turn, seat):  # it may have ended
            advance(table, rules.decide(table.state, seat, state.turn, move))
