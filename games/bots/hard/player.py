"""The `hard` bot's entry points: choosing a move, and appraising someone else's."""

import numpy as np
from threadpoolctl import ThreadpoolController

from games.bots.hard import endgame, knowledge, search
from games.bots.hard.tables import Play
from games.engine.payloads import Json

# The matrices are small, so more threads would only take cores from the rest of the service.
ThreadpoolController().limit(limits=1, user_api="blas")


def choose(view: Json) -> Json:
    known = knowledge.read(view)
    if endgame.is_solvable(known):
        leads = endgame.solve(known)  # the greatest lead is also the best for the match's total
        return as_legal(view, max(leads, key=leads.__getitem__))
    return as_legal(view, search.choose(known))


def appraise(view: Json, played: Json) -> tuple[Json, float]:
    """The move that it would make, and how many cards `played` gains on that. Mostly it loses."""
    known, best = knowledge.read(view), choose(view)
    plays = [_play_of(best), _play_of(played)]
    if plays[0] == plays[1]:
        return best, 0.0
    if endgame.is_solvable(known):
        leads = endgame.solve(known)
        return best, float(leads[plays[1]] - leads[plays[0]])
    return best, float(np.diff(search.compare(known, plays))[0])


def as_legal(view: Json, play: Play) -> Json:
    move: Json = {_play_of(move): move for move in view["legal_moves"]}[play]
    return move


def _play_of(move: Json) -> Play:
    return move["animal"] - 1, move["count"] - move["from_open"], move["from_open"]
