"""The eight animals, and piles of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

CARDS_PER_ANIMAL = 8
HAND_SIZE = 5
OPEN_ROW_SIZE = 3
HERD = 3


class Animal(IntEnum):
    MOUSE = 1
    MEERKAT = 2
    ZEBRA = 3
    GIRAFFE = 4
    OSTRICH = 5
    LEOPARD = 6
    RHINO = 7
    ELEPHANT = 8

    def weaker_ones(self) -> "Cards":
        """The animals below this one, nearest first."""
        return ANIMALS[: self - 1][::-1]

    def counted(self, count: int) -> str:
        """A number of these animals in English, as in "1 mouse" or "3 mice"."""
        name = self.name.lower()
        plural = {"mouse": "mice", "ostrich": "ostriches"}.get(name, f"{name}s")
        return f"{count} {name if count == 1 else plural}"


Cards = tuple[Animal, ...]

ANIMALS: Cards = tuple(Animal)
ALL_CARDS: Cards = tuple(animal for animal in ANIMALS for _ in range(CARDS_PER_ANIMAL))


def in_order(cards: Iterable[Animal]) -> Cards:
    return tuple(sorted(cards))


def without(cards: Cards, animal: Animal, count: int) -> Cards:
    """Sorted `cards`, less `count` of `animal`."""
    if cards.count(animal) < count:
        raise ValueError(f"there are not {animal.counted(count)} to take")
    start = cards.index(animal) if count else 0
    return cards[:start] + cards[start + count :]


@dataclass(frozen=True, slots=True)
class Piles:
    """So many cards of each animal, mouse first."""

    counts: tuple[int, ...] = (0,) * len(ANIMALS)

    def __getitem__(self, animal: Animal) -> int:
        return self.counts[animal - 1]

    def plus(self, animal: Animal, count: int) -> "Piles":
        counts = list(self.counts)
        counts[animal - 1] += count
        return Piles(tuple(counts))
