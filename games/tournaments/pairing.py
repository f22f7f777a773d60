"""Who plays whom in a round, as pure functions. Each table lists its players, the first seat first.

Players are numbers, drawn by lot at the start, so no pairing needs chance of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from games.engine.standings import POINT
from games.tournaments import tables

Players = tuple[int, ...]  # one alone has a bye

# What a pair costs. Each outweighs all those below it, over the largest field.
REPEAT, UNLIKE_POINTS = 10**12, 10**3
# How many places apart two opponents may stand. Weighing every pair of a large field takes seconds.
# This forces no repeat: any 20 to 40 neighbours who have had up to 9 opponents each can all be
# paired anew, since each is new to at least half of them.
REACH = 40


class History:
    """What earlier rounds mean for the next one."""

    def __init__(self, past: Iterable[Players]) -> None:
        self.met = defaultdict[int, Counter[int]](Counter)
        self.byes = Counter[int]()
        self.lead = Counter[int]()  # first seats beyond one's fair share, in twelfths
        for players in past:
            if len(players) == 1:
                self.byes[players[0]] += 1
                continue
            self.lead[players[0]] += POINT
            for player in players:
                self.lead[player] -= POINT // len(players)
                self.met[player].update(other for other in players if other != player)


def round_robin(players: Sequence[int]) -> list[Players]:
    """Every pair once. No two players' first seats differ in number by more than one."""
    return [
        (players[i], players[j]) if (i + j) % 2 else (players[j], players[i])
        for i, j in combinations(range(len(players)), 2)
    ]


def swiss(points: Mapping[int, int], seats: int, past: Sequence[Players] = ()) -> list[Players]:
    """The next round for the players in `points`, which are in twelfths. The leaders come first."""
    history = History(past)
    order = sorted(points, key=lambda player: (-points[player], player))
    if seats > 2:
        groups = tables.seat(order, seats, history.met)
    elif past:
        groups = _matching(order, points, history)
    else:  # nothing to weigh, so a request that starts a tournament loads no library
        groups = [order[at : at + 2] for at in range(0, len(order), 2)]
    return [tuple(sorted(group, key=lambda each: (history.lead[each], each))) for group in groups]


def _matching(order: Sequence[int], points: Mapping[int, int], history: History) -> list[list[int]]:
    """The pairs with the fewest repeats, then the likest points, then the fairest first seats."""
    import rustworkx  # noqa: PLC0415 (only the worker that pairs pays for loading it)

    def cost(one: int, other: int) -> int:
        both_due = history.lead[one] * history.lead[other] > 0
        gap = points[one] - points[other]
        return REPEAT * history.met[one].get(other, 0) + UNLIKE_POINTS * gap**2 + both_due

    near = ((i, j) for i in range(len(order)) for j in range(len(order))[i + 1 : i + 1 + REACH])
    edges = [(i, j, cost(order[i], order[j])) for i, j in near]
    if len(order) % 2:  # one more node stands for the bye, and plays like someone below the last
        fewest, below = min(history.byes[each] for each in order), points[order[-1]] - POINT
        edges += [
            (at, len(order), UNLIKE_POINTS * (points[player] - below) ** 2)
            for at, player in enumerate(order)
            if history.byes[player] == fewest
        ]
    most = 1 + max((edge[2] for edge in edges), default=0)
    graph: rustworkx.PyGraph[None, int] = rustworkx.PyGraph()
    graph.extend_from_weighted_edge_list(edges)
    found = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=most.__sub__)
    groups = [[order[at] for at in pair if at < len(order)] for pair in sorted(map(sorted, found))]
    return sorted(groups, key=len, reverse=True)
