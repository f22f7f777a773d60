"""Standings: what each match is worth to its players, and who is ahead over many matches.

Worth is counted in twelfths of a point. Every share at two, three or four seats is a whole number
of them, so equal scores compare equal however they were added up.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Generic, NamedTuple, TypeVar

P = TypeVar("P", bound=Hashable)  # whatever names a player

POINT = 12
FORFEITED = ("resigned", "timed_out", "removed")  # a seat's statuses


class Place(NamedTuple, Generic[P]):
    """How one seat did in a finished match."""

    player: P | None  # None for a seat that gets no row, such as a bot's
    rank: int
    cards: int
    forfeited: bool = False


@dataclass(frozen=True, slots=True)
class Row(Generic[P]):
    rank: int
    player: P
    points: float
    played: int  # matches, so a bye is not among them
    opponents_points: float
    cards: int


def worth(rank: int, ranks: Sequence[int], *, forfeited: bool = False) -> int:
    """The twelfths that a seat earns: its share of the other seats beaten, with a tie as half."""
    if forfeited:
        return 0
    below, tied = sum(other > rank for other in ranks), ranks.count(rank) - 1
    return POINT * (2 * below + tied) // (2 * (len(ranks) - 1))


@cache  # there are few ways to rank four seats, and a large tournament has thousands of matches
def _worths(ranks: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(worth(rank, ranks) for rank in ranks)


@dataclass
class Totals(Generic[P]):
    """What each player has gathered so far. `earned` is in twelfths."""

    earned: Counter[P] = field(default_factory=Counter)
    played: Counter[P] = field(default_factory=Counter)
    cards: Counter[P] = field(default_factory=Counter)
    met: defaultdict[P, set[P]] = field(default_factory=lambda: defaultdict(set))

    def add(self, matches: Iterable[Sequence[Place[P]]]) -> None:
        for places in matches:
            worths = _worths(tuple([place.rank for place in places]))
            present = [place.player for place in places if place.player is not None]
            for (player, _rank, won, forfeited), twelfths in zip(places, worths, strict=True):
                if player is not None:
                    self.earned[player] += 0 if forfeited else twelfths
                    self.played[player] += 1
                    self.cards[player] += won
                    self.met[player].update(present)

    def rows(self) -> list[Row[P]]:
        """The standings, best first."""
        earned, played, cards, met = self.earned, self.played, self.cards, self.met
        merits = {
            player: (own, sum(earned[other] for other in met[player] - {player}), cards[player])
            for player, own in earned.items()
        }
        rows: list[Row[P]] = []
        for place, player in enumerate(sorted(merits, key=merits.__getitem__, reverse=True), 1):
            own, others, won = merits[player]
            rank = rows[-1].rank if rows and merits[rows[-1].player] == merits[player] else place
            rows.append(Row(rank, player, own / POINT, played[player], others / POINT, won))
        return rows


def table(
    matches: Iterable[Sequence[Place[P]]], players: Iterable[P] = (), byes: Iterable[P] = ()
) -> list[Row[P]]:
    """The standings after these finished `matches`, best first.

    `players` have a row even if they have not played, and equal rows keep their order. Each of the
    `byes` is worth a point. Someone who was met twice counts once in `opponents_points`.
    """
    totals = Totals(Counter(dict.fromkeys(players, 0)))
    totals.add(matches)
    for player in byes:
        totals.earned[player] += POINT
    return totals.rows()
