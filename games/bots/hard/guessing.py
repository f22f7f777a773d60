"""Dealing the unseen cards in ways that fit what the others did, and did not do.

Each deal is played backwards through the recent moves. A hand that could have made a better chase
than the one that was made is an unlikely hand.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from games.bots.hard import styles
from games.bots.hard.knowledge import Knowledge, counts
from games.bots.hard.tables import CARD, KINDS, NO_CARD, Array, Tables
from games.engine.cards import HAND_SIZE
from games.engine.payloads import Json

CANDIDATES = 1200
MOVES_READ = {2: 4, 3: 6, 4: 6}  # of the others, by the number of seats
_DIGITS = (HAND_SIZE + 1) ** np.arange(KINDS)


class Guesses(NamedTuple):
    tables: Tables
    styles: Array  # table, seat


def guess(known: Knowledge, count: int, chance: np.random.Generator) -> Guesses:
    candidates = deal(known, CANDIDATES, chance)
    fits = _fits(known, candidates, chance)  # table, seat, style
    weights = np.cumsum(fits.sum(axis=2).prod(axis=1))
    kept = np.searchsorted(weights, (np.arange(count) + 0.5) / count * weights[-1])
    tables = candidates.pick(kept)
    tables.deck = chance.permuted(tables.deck, axis=1)  # a hand kept twice meets other draws
    drawn = np.log(fits[kept]) + chance.gumbel(size=fits[kept].shape)
    return Guesses(tables, drawn.argmax(axis=2))


def deal(known: Knowledge, count: int, chance: np.random.Generator) -> Tables:
    """The unseen cards, dealt `count` times at random."""

    def everywhere(values: Array) -> Array:
        return np.tile(values, (count, 1))

    cards = chance.permuted(everywhere(known.unseen), axis=1)
    hands = np.tile(known.hand, (count, len(known.hand_sizes), 1))
    for seat, size in enumerate(known.hand_sizes):
        if seat != known.seat:
            hands[:, seat], cards = CARD[cards[:, :size]].sum(axis=1), cards[:, size:]
    return Tables(
        to_move=known.seat,
        open_play=known.open_play,
        hands=hands,
        open=everywhere(known.open),
        waterhole=everywhere(known.waterhole),
        gone=everywhere(known.gone),
        scores=np.zeros(hands.shape[:2], np.int8),
        deck=cards if known.deck_count else np.full((count, 1), NO_CARD),
        deck_count=np.full(count, known.deck_count, np.int8),
    )


def _fits(known: Knowledge, candidates: Tables, chance: np.random.Generator) -> Array:
    """How well each deal explains each seat's recent moves, if that seat has each style."""
    past, read = candidates.pick(np.arange(CANDIDATES)), 0
    fits = np.tile(styles.PRIOR, (CANDIDATES, past.players, 1))
    # Only the move before tells which cards lay open.
    for move, before in pairwise([*reversed(known.recent_moves), {}]):
        if read == MOVES_READ[past.players] or (known.open_play and not before):
            break
        _take_back(past, move, counts(before.get("open", [])), chance)
        if move["seat"] != known.seat:
            fits[:, move["seat"]] *= _likelihood(past, move)
            read += 1
    return fits


def _take_back(past: Tables, move: Json, row: Array, chance: np.random.Generator) -> None:
    past.to_move, animal = move["seat"], move["animal"] - 1
    for _ in range(move["drew_count"]):  # any of the cards in hand may be the one that was drawn
        held = past.hand.cumsum(axis=1)
        place = chance.integers(held[0, -1], size=(len(past), 1))
        past.hand[:] -= CARD[(held <= place).sum(axis=1)]
    past.hand[:, animal] += move["count"] - move["from_open"]
    past.waterhole[:, animal] -= move["count"]
    if prey := move["captured"]:
        past.waterhole[:, prey["animal"] - 1] += prey["count"]
        past.gone[:, prey["animal"] - 1] -= prey["count"]
    turned_up = past.open[0].sum() - (row.sum() - move["from_open"])
    past.deck_count += move["drew_count"] + int(turned_up)
    past.open[:] = row


def _likelihood(past: Tables, move: Json) -> Array:
    _, distinct, same_as = np.unique(past.hand @ _DIGITS, return_index=True, return_inverse=True)
    at = past.pick(distinct)
    moves = at.legal_moves()
    made = (moves.animal == move["animal"] - 1) & (moves.cards == move["count"])
    likely: Array = styles.chances(at, moves)[made & (moves.from_open == move["from_open"])]
    return likely[same_as]
