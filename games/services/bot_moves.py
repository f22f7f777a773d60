"""Moves for the bots that search. They think with no lock held, in a worker of their own."""

import random
import time
from operator import attrgetter

from django.db.models import OuterRef

from accounts.lib import fairness
from accounts.lib.compiled import Query
from games import selectors
from games.bots import levels
from games.engine import rules, view
from games.models import Match, Seat
from games.services.advance import advance
from games.store import log
from games.store.broken_matches import postponed_if_bad
from games.store.log import MatchId

BATCH = 40
RUN_SECONDS = 0.5  # then an analysis has its turn, and newcomers are looked for

_ONE_DUE = Query(Match.objects.filter(bot_to_move=True).order_by("due_at").values_list("seq")[:1])
_turns = fairness.Turns()


def sweep() -> bool:
    """Makes some due moves, in turns by the bots' opponents, and says whether there were any."""
    if not list(_ONE_DUE.values()):
        return False
    stop_at, seats = time.monotonic() + RUN_SECONDS, Seat.objects.filter(match=OuterRef("pk"))
    waiting = fairness.heads(selectors.by_person(selectors.bot_turn_ids(), seats), BATCH)
    random.shuffle(waiting)  # so that two workers seldom think about the same move
    for match_id, person in _turns.order(waiting, attrgetter("person")):
        _turns.note(person)
        with postponed_if_bad(match_id):
            take_turn(match_id)
        if time.monotonic() > stop_at:
            break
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
