"""Seating a Swiss round at tables of three or four, as pure functions.

No quick method finds the best seating of every field. So this seats players in order of points,
swaps near neighbours to part those who have met, and searches only if some are still together.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

Met = Mapping[int, Mapping[int, int]]  # how often each player has met each other

SEARCH_STEPS = 200_000  # enough to try every seating of twelve


class _OutOfSteps(Exception):
    pass


def sizes(players: int, seats: int) -> list[int]:
    """The fewest tables that hold everyone, as equal as can be, the larger first."""
    count = math.ceil(players / seats)
    return [players // count + (table < players % count) for table in range(count)]


def seat(order: Sequence[int], seats: int, met: Met) -> list[list[int]]:
    """Seats the players, who are in `order` of points, with as few repeats as it can find."""
    wanted, rest = sizes(len(order), seats), iter(order)
    seated = [[next(rest) for _seat in range(size)] for size in wanted]
    while _swap(seated, met):
        pass
    if any(met[one].get(other) for table in seated for one, other in combinations(table, 2)):
        return _Search(met).without_repeats(order, wanted) or seated
    return seated


def _swap(seated: list[list[int]], met: Met) -> bool:
    """Makes the swaps that lessen repeats, between the nearest tables. Says if there were any."""

    def repeats(player: int, table: list[int], instead_of: int) -> int:
        return sum(met[player].get(other, 0) for other in table if other != instead_of)

    def part(number: int, place: int) -> bool:
        own, player = seated[number], seated[number][place]
        if not (here := repeats(player, own, player)):
            return False
        nearest = sorted(range(len(seated)), key=lambda each: (abs(each - number), -each))[1:]
        for each in nearest:
            table = seated[each]
            for other in table if each > number else reversed(table):
                after = repeats(other, own, player) + repeats(player, table, other)
                if after < here + repeats(other, table, other):
                    own[place], table[table.index(other)] = other, player
                    return True
        return False

    places = [(number, at) for number, table in enumerate(seated) for at in range(len(table))]
    return sum(part(number, at) for number, at in reversed(places)) > 0


class _Search:
    """Backtracking for a seating with no repeat, which tries neighbours in points first."""

    def __init__(self, met: Met) -> None:
        self.met, self.steps = met, 0

    def without_repeats(self, order: Sequence[int], wanted: list[int]) -> list[list[int]] | None:
        try:
            return self._seatings(list(order), wanted)
        except _OutOfSteps:
            return None

    def _seatings(self, left: list[int], wanted: list[int]) -> list[list[int]] | None:
        if not left:
            return []
        for size in dict.fromkeys(wanted):
            other_sizes = wanted.copy()
            other_sizes.remove(size)
            for table in self._tables(left[:1], left[1:], size):
                rest = self._seatings([each for each in left if each not in table], other_sizes)
                if rest is not None:
                    return [table, *rest]
        return None

    def _tables(self, table: list[int], free: list[int], size: int) -> Iterator[list[int]]:
        if len(table) == size:
            yield table
            return
        self.steps += len(free)
        if self.steps > SEARCH_STEPS:
            raise _OutOfSteps
        strangers = [each for each in free if not self.met[table[-1]].get(each)]
        for at, player in enumerate(strangers):
            yield from self._tables([*table, player], strangers[at + 1 :], size)
