"""The rules once more, for thousands of tables at a time. A property test holds them to the engine.

Animals count from 0 here, and a hand or a row is a count for each animal.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from games.engine.cards import ANIMALS, CARDS_PER_ANIMAL, HAND_SIZE, HERD, OPEN_ROW_SIZE, Piles
from games.engine.game import prey_of

Array = NDArray[Any]
Play = tuple[int, int, int]  # animal, cards from the hand, cards from the open row

KINDS = len(ANIMALS)
NO_CARD = KINDS
CARD = np.eye(KINDS + 1, KINDS, dtype=np.int8)  # a card as counts; NO_CARD is all zeros
LONGEST_MOVE = HAND_SIZE + OPEN_ROW_SIZE
_BITS = (1 << np.arange(KINDS)).astype(np.uint8)


def _prey_table() -> Array:
    """For each set of piles that hold cards, whom each herd would chase."""
    table = np.full((1 << KINDS, KINDS), NO_CARD)
    for present in range(1 << KINDS):
        piles = Piles(tuple(present >> kind & 1 for kind in range(KINDS)))
        for animal in ANIMALS:
            if prey := prey_of(animal, piles.plus(animal, HERD)):
                table[present, animal - 1] = prey - 1
    return table


PREY = _prey_table()


class Moves(NamedTuple):
    """Moves side by side, in the order of their tables."""

    table: Array
    animal: Array
    from_hand: Array
    from_open: Array
    prey: Array
    chased: Array

    def pick(self, which: Array) -> "Moves":
        return Moves(*(column[which] for column in self))

    def plays(self) -> list[Play]:
        columns = (self.animal, self.from_hand, self.from_open)
        return list(zip(*(column.tolist() for column in columns), strict=True))

    @property
    def cards(self) -> Array:
        cards: Array = self.from_hand + self.from_open
        return cards


@dataclass
class Tables:
    """Many games side by side, with the same seat to move. Each array's first axis is the game."""

    to_move: int
    open_play: bool
    hands: Array  # table, seat, animal
    open: Array
    waterhole: Array
    gone: Array
    scores: Array
    deck: Array  # drawn from the end, at `deck_count`
    deck_count: Array

    def __len__(self) -> int:
        return len(self.hands)

    @property
    def players(self) -> int:
        return int(self.hands.shape[1])

    @property
    def hand(self) -> Array:
        return self.hands[:, self.to_move]

    @property
    def over(self) -> Array:
        over: Array = self.hands.sum(axis=2).min(axis=1) == 0
        return over

    @property
    def unseen(self) -> Array:
        """The counts of cards that the seat to move has not seen."""
        unseen: Array = CARDS_PER_ANIMAL - self.hand - self.open - self.waterhole - self.gone
        return unseen

    def pick(self, which: Array) -> "Tables":
        """A copy, with these tables in this order."""
        arrays: dict[str, Any] = {
            name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **{name: value[which] for name, value in arrays.items()})

    def legal_moves(self) -> Moves:
        """Every legal move at every table. A table whose game is over has none."""
        from_hand, from_open = _SPLITS[self.open_play]
        legal = (self.hand[:, :, None] >= from_hand) & ~self.over[:, None, None]
        if self.open_play:
            legal &= self.open[:, :, None] >= from_open
        table, animal, split = np.nonzero(legal)
        from_hand, from_open = from_hand[split], from_open[split]
        present = (self.waterhole > 0).astype(np.uint8) @ _BITS
        is_herd = self.waterhole[table, animal] + from_hand + from_open >= HERD
        prey = np.where(is_herd, PREY[present[table], animal], NO_CARD)
        chased = self.waterhole[table, prey % KINDS] * (prey != NO_CARD)
        return Moves(table, animal, from_hand, from_open, prey, chased)

    def play(self, moves: Moves) -> None:
        """Plays one move at each table that is still playing."""
        table, seat = moves.table, self.to_move
        self.hands[table, seat, moves.animal] -= moves.from_hand
        self.open[table, moves.animal] -= moves.from_open
        self.waterhole[table, moves.animal] += moves.cards
        chased = CARD[moves.prey] * moves.chased[:, None]
        self.waterhole[table] -= chased
        self.gone[table] += chased
        self.scores[table, seat] += moves.chased
        self.hands[table, seat] += self.draw(table, moves.from_hand)
        self.open[table] += self.draw(table, moves.from_open)
        self.to_move = (seat + 1) % self.players

    def draw(self, table: Array, wanted: Array) -> Array:
        left = self.deck_count[table]
        count = np.minimum(wanted, left)
        drawn = np.zeros((len(table), KINDS), np.int8)
        for depth in range(count.max(initial=0)):
            card = self.deck[table, np.maximum(left - 1 - depth, 0)]
            drawn += CARD[np.where(depth < count, card, NO_CARD)]
        self.deck_count[table] = left - count
        return drawn


def _splits(row_size: int) -> Array:
    """Every way to take some cards from the hand and some from the open row."""
    pairs = [(hand, row) for hand in range(HAND_SIZE + 1) for row in range(row_size + 1)]
    return np.array(pairs[1:], np.int8).T


_SPLITS = {False: _splits(0), True: _splits(OPEN_ROW_SIZE)}


def deal(decks: Array, players: int, open_play: bool) -> Tables:
    """Deals new games. Each deck is drawn from its end."""
    count, every = len(decks), np.arange(len(decks))
    tables = Tables(
        to_move=0,
        open_play=open_play,
        hands=np.zeros((count, players, KINDS), np.int8),
        open=np.zeros((count, KINDS), np.int8),
        waterhole=np.zeros((count, KINDS), np.int8),
        gone=np.zeros((count, KINDS), np.int8),
        scores=np.zeros((count, players), np.int8),
        deck=decks,
        deck_count=np.full(count, decks.shape[1], np.int8),
    )
    for seat in range(players):
        tables.hands[:, seat] = tables.draw(every, np.full(count, HAND_SIZE))
    tables.open += tables.draw(every, np.full(count, OPEN_ROW_SIZE * open_play))
    return tables


def after_each(moves: Moves, deals: Tables) -> Tables:
    """Every deal after the first move, then every deal after the second, and so on."""
    ahead = deals.pick(np.tile(np.arange(len(deals)), len(moves.table)))
    repeated = moves.pick(np.repeat(np.arange(len(moves.table)), len(deals)))
    ahead.play(repeated._replace(table=np.arange(len(ahead))))
    return ahead


def starts(moves: Moves) -> Array:
    """Where each table's moves begin."""
    return np.flatnonzero(np.diff(moves.table, prepend=-1))


def spread(each_table: Array, moves: Moves) -> Array:
    """One value for each table that has moves, repeated for each of its moves."""
    return np.repeat(each_table, np.diff(starts(moves), append=len(moves.table)))


def best(moves: Moves, merit: Array) -> Array:
    """The place of each table's first move of the highest merit."""
    first = starts(moves)
    is_best = merit == spread(np.maximum.reduceat(merit, first), moves)
    return np.minimum.reduceat(np.where(is_best, np.arange(len(merit)), len(merit)), first)
