"""The ways that an opponent may play. The bot does not know which it faces, and weighs them all."""

import numpy as np

from games.bots.hard import judge, tables
from games.bots.hard.tables import Array, Moves, Tables

# How much each style cares for: a move's judged worth, the cards it chases, the cards it spends.
TASTES = np.array(
    [
        [4.0, 0.0, 0.0],  # skilled
        [1.2, 0.3, 0.0],  # casual
        [0.0, 6.0, 0.0],  # greedy
        [0.0, 12.0, -3.0],  # greedy and thrifty
    ]
)
PRIOR = np.array([0.45, 0.25, 0.15, 0.15])
SLIPS = 0.03  # the share of moves made for no reason


def appeal(at: Tables, moves: Moves) -> Array:
    """For each move and style, the logarithm of its odds."""
    worth = judge.worth(moves, judge.outlook_after(at, moves))
    odds: Array = np.column_stack([worth, moves.chased, moves.cards]) @ TASTES.T
    return odds


def chances(at: Tables, moves: Moves) -> Array:
    """For each move and style, how likely it is to be played at its table."""
    first, odds = tables.starts(moves), appeal(at, moves)
    odds = np.exp(odds - np.maximum.reduceat(odds, first)[moves.table])
    meant = odds / np.add.reduceat(odds, first)[moves.table]
    likely: Array = (1 - SLIPS) * meant + SLIPS / np.bincount(moves.table)[moves.table, None]
    return likely
