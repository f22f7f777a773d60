"""Bots that play only in the arena, to measure others by."""

import random

import numpy as np

from games.bots import levels
from games.bots.hard import guessing, knowledge, player, tables
from games.engine.payloads import Json

DEALS = 60
MOVES_AHEAD = 4


def greedy(view: Json, chance: random.Random) -> Json:
    """Plays any of the moves that chase most."""
    return levels.one_of_the_best(view, lambda move: (levels.chased_by(move),), chance)


def sampler(view: Json, chance: random.Random) -> Json:
    """Deals the unseen cards 60 times, and follows each move with four thrifty ones."""
    known, luck = knowledge.read(view), np.random.default_rng(chance.getrandbits(64))
    deals = guessing.deal(known, DEALS, luck)
    moves = deals.pick(np.arange(1)).legal_moves()
    ahead = tables.after_each(moves, deals)
    for _ in range(MOVES_AHEAD):
        if len((replies := ahead.legal_moves()).table):
            thrift = 10.0 * replies.chased - replies.cards + luck.random(len(replies.table))
            ahead.play(replies.pick(tables.best(replies, thrift)))
    margins = ahead.scores[:, known.seat] - ahead.scores[:, known.rivals].mean(axis=1)
    return player.as_legal(view, moves.plays()[margins.reshape(-1, DEALS).mean(axis=1).argmax()])


BASELINES: dict[str, levels.Bot] = {"greedy": greedy, "sampler": sampler}
