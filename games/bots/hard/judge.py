"""A small network that judges a position from what the mover knows, just after their move.

It gives the cards that each seat is still to win, less the table's mean, mover first.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from games.bots.hard.tables import CARD, KINDS, Array, Moves, Tables
from games.engine.settings import MAX_PLAYERS

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

# Each fact is a count. An input says whether a count has reached one of its steps.
_STEPS = [
    *[range(1, 7)] * KINDS,  # the waterhole
    *[range(1, 5)] * KINDS,  # the hand
    *[range(1, 8)] * KINDS,  # unseen cards
    *[range(1, 4)] * KINDS,  # the open row
    [*range(1, 12), *range(12, 54, 4)],  # the deck
    *[range(1, 6)] * MAX_PLAYERS,  # the size of each hand
    [1],  # the variant
]
_FACT = np.array([fact for fact, steps in enumerate(_STEPS) for _ in steps])
_STEP = np.array([step for steps in _STEPS for step in steps], np.int8)[:, None]
INPUTS = len(_FACT)
_FINGERPRINT = np.random.default_rng(0).integers(2**55, size=len(_STEPS))


def facts(tables: Tables, moves: Moves) -> Array:
    """One row for each move: the position after it, before the draw."""
    sizes = np.zeros((len(tables), MAX_PLAYERS), np.int8)
    sizes[:, : tables.players] = np.roll(tables.hands.sum(axis=2), -tables.to_move, axis=1)
    variant = np.full(len(tables), tables.open_play, np.int8)
    parts = [tables.waterhole, tables.hand, tables.unseen, tables.open, tables.deck_count]
    rows = np.column_stack([*parts, sizes, variant])[moves.table]
    each = np.arange(len(rows))
    rows[each, moves.animal] += moves.cards
    rows[:, :KINDS] *= 1 - CARD[moves.prey]
    rows[each, KINDS + moves.animal] -= moves.from_hand
    rows[each, 3 * KINDS + moves.animal] -= moves.from_open
    rows[:, 4 * KINDS + 1] -= moves.from_hand
    return rows


def inputs(rows: Array) -> Array:
    reached: Array = np.ascontiguousarray(rows.T)[_FACT] >= _STEP
    return reached.astype(np.float32).T


def is_last_move(rows: Array) -> Array:
    last: Array = (rows[:, 4 * KINDS] == 0) & (rows[:, 4 * KINDS + 1] == 0)
    return last


class Judge(NamedTuple):
    weights: list[Array]
    biases: list[Array]

    def layers(self, rows: Array) -> list[Array]:
        """What each layer holds, from the inputs to the outputs."""
        held = [inputs(rows)]
        for weights, bias in zip(self.weights, self.biases, strict=True):
            if len(held) > 1:
                np.maximum(held[-1], np.float32(0), out=held[-1])
            held.append(held[-1] @ weights)
            held[-1] += bias
        return held

    def outlook(self, rows: Array, players: int) -> Array:
        pieces = np.array_split(rows, len(rows) // 1024 + 1)  # each fits the processor's cache
        outlook = np.concatenate([self.layers(piece)[-1][:, :players] for piece in pieces])
        outlook[is_last_move(rows)] = 0
        return outlook

    def save(self, file: Path) -> None:
        arrays = [each.astype(np.float16) for each in (*self.weights, *self.biases)]
        with file.open("wb") as out:
            np.savez_compressed(out, *arrays)


@cache
def load(file: Path = WEIGHTS_FILE) -> Judge:
    with np.load(file) as stored:
        arrays = [stored[name].astype(np.float32) for name in stored.files]
    return Judge(arrays[: len(arrays) // 2], arrays[len(arrays) // 2 :])


def outlook_after(tables: Tables, moves: Moves) -> Array:
    """Judges the position after each move. One that many deals share is judged once."""
    rows = facts(tables, moves)
    fingerprints = rows.astype(np.int64) @ _FINGERPRINT
    _, distinct, same_as = np.unique(fingerprints, return_index=True, return_inverse=True)
    return load().outlook(rows[distinct], tables.players)[same_as]


def worth(moves: Moves, outlook: Array) -> Array:
    """What each move gains on the others' mean, in cards, now and later."""
    lead: Array = moves.chased + outlook[:, 0] - outlook[:, 1:].mean(axis=1)
    return lead
