"""With two players and an empty deck nothing is hidden, so the rest of the game can be solved."""

from functools import cache

from games.bots.hard.knowledge import Knowledge
from games.bots.hard.tables import KINDS, NO_CARD, PREY, Play
from games.engine.cards import CARDS_PER_ANIMAL, HERD

Counts = tuple[int, ...]

_PREY: list[list[int]] = PREY.tolist()


def is_solvable(known: Knowledge) -> bool:
    return known.deck_count == 0 and len(known.hand_sizes) == 2


def solve(known: Knowledge) -> dict[Play, int]:
    """The lead that each move gains from here on, if both play perfectly."""
    theirs = CARDS_PER_ANIMAL - known.hand - known.open - known.waterhole - known.gone
    parts = (known.hand, theirs, known.open, known.waterhole)
    mine, other, row, waterhole = (tuple(part.tolist()) for part in parts)

    @cache
    def best_lead(mine: Counts, other: Counts, row: Counts, waterhole: Counts) -> int:
        return max(leads(mine, other, row, waterhole).values())

    def leads(mine: Counts, other: Counts, row: Counts, waterhole: Counts) -> dict[Play, int]:
        found, held = {}, sum(mine)
        for play in _plays(mine, row):
            animal, from_hand, from_open = play
            after, lead = _chase(waterhole, animal, from_hand + from_open)
            if from_hand < held:
                kept, left = _plus(mine, animal, -from_hand), _plus(row, animal, -from_open)
                lead -= best_lead(other, kept, left, after)
            found[play] = lead
        return found

    return leads(mine, other, row, waterhole)


def _plays(hand: Counts, row: Counts) -> list[Play]:
    return [
        (animal, from_hand, from_open)
        for animal in range(KINDS)
        if hand[animal] or row[animal]
        for from_hand in range(hand[animal] + 1)
        for from_open in range(row[animal] + 1)
        if from_hand or from_open
    ]


def _chase(waterhole: Counts, animal: int, count: int) -> tuple[Counts, int]:
    after = _plus(waterhole, animal, count)
    if after[animal] >= HERD:
        prey = _PREY[sum(1 << kind for kind in range(KINDS) if after[kind])][animal]
        if prey != NO_CARD:
            return _plus(after, prey, -after[prey]), after[prey]
    return after, 0


def _plus(counts: Counts, animal: int, count: int) -> Counts:
    return (*counts[:animal], counts[animal] + count, *counts[animal + 1 :]) if count else counts
