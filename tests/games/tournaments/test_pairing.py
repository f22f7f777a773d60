"""The pure pairing, against plain searches of every possible round."""

import random
from collections import Counter
from functools import cache
from itertools import combinations

import pytest

from games.engine import rules
from games.engine.standings import POINT, worth
from games.tournaments import pairing, tables


def pairs_in(round_):
    return [frozenset(pair) for table in round_ for pair in combinations(table, 2)]


def fewest_repeats(players, sizes, met, may_rest=()):
    """The least that any seating at tables of these `sizes` has. A table of one is a bye."""

    @cache
    def best(left, sizes):
        if not left:
            return 0
        found = [10**6]
        for size in set(sizes):
            rest = list(sizes)
            rest.remove(size)
            for others in combinations(left[1:], size - 1):
                if others or left[0] in may_rest:
                    here = sum(met[pair] for pair in pairs_in([(left[0], *others)]))
                    after = tuple(each for each in left[1:] if each not in others)
                    found.append(here + best(after, tuple(rest)))
        return min(found)

    return best(tuple(players), tuple(sizes))


def rounds_of(size, seats, count, seed, leaving=0.05):
    """Plays a Swiss with random results, and yields each round with what came before it."""
    rng, points, past = random.Random(seed), dict.fromkeys(range(size), 0), []
    for _ in range(count):
        if len(points) < 2:
            return
        paired = pairing.swiss(points, seats, past)
        yield paired, dict(points), list(past)
        past += paired
        for table in paired:
            ranks = rules.ranks([rng.randrange(3) for _ in table])
            for player, rank in zip(table, ranks, strict=True):
                points[player] += worth(rank, ranks) if len(table) > 1 else POINT
        points = {player: own for player, own in points.items() if rng.random() >= leaving}


@pytest.mark.parametrize("size", range(2, 21))
def test_in_a_round_robin_all_meet_once_and_first_seats_differ_by_one_at_most(size):
    paired = pairing.round_robin(range(size))
    assert Counter(pairs_in(paired)) == Counter(pairs_in([range(size)]))
    firsts = [sum(table[0] == player for table in paired) for player in range(size)]
    assert max(firsts) - min(firsts) <= 1


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_everyone_is_seated_once_a_round_at_tables_as_full_as_can_be(seats):
    for size in [*range(2, 41), 101]:
        for paired, points, _ in rounds_of(size, seats, 4, seed=size):
            assert sorted(player for table in paired for player in table) == sorted(points)
            sizes = [len(table) for table in paired]
            assert len(sizes) == -(-len(points) // seats)
            assert max(sizes) - min(sizes) <= 1
            assert sizes.count(1) == (len(points) % 2 if seats == 2 else 0)


@pytest.mark.parametrize("size", range(2, 13))
def test_at_two_seats_no_repeat_or_second_bye_could_have_been_avoided(size):
    for seed in range(4):
        for paired, points, past in rounds_of(size, 2, 10, seed, leaving=seed / 40):
            met, byes = Counter(pairs_in(past)), Counter(t[0] for t in past if len(t) == 1)
            may_rest = [p for p in points if byes[p] == min(byes[each] for each in points)]
            assert all(table[0] in may_rest for table in paired if len(table) == 1)
            least = fewest_repeats(points, map(len, paired), met, may_rest)
            assert sum(met[pair] for pair in pairs_in(paired)) == least


@pytest.mark.parametrize("seats", [3, 4])
@pytest.mark.parametrize("size", range(3, 13))
def test_at_larger_tables_nobody_meets_again_if_some_seating_avoids_it(size, seats):
    for paired, points, past in rounds_of(size, seats, 4, seed=size, leaving=0.02):
        met = Counter(pairs_in(past))
        if any(met[pair] for pair in pairs_in(paired)):
            assert fewest_repeats(points, tables.sizes(len(points), seats), met) > 0


@pytest.mark.parametrize(("size", "seats", "count"), [(500, 2, 2), (499, 3, 10), (500, 4, 10)])
def test_in_the_largest_field_like_points_meet_and_nobody_twice(size, seats, count):
    for paired, points, past in rounds_of(size, seats, count, seed=1):
        assert not set(pairs_in(paired)) & set(pairs_in(past))
        gaps = [max(map(points.get, table)) - min(map(points.get, table)) for table in paired]
        assert sum(gaps) / len(gaps) < POINT / 4


def test_winners_meet_winners_and_the_last_has_the_bye():
    past = [(0, 1), (2, 3), (4,)]
    assert pairing.swiss({0: 12, 1: 0, 2: 0, 3: 12, 4: 12}, 2, past)[-1] in [(1,), (2,)]
    assert pairing.swiss({0: 12, 1: 0, 2: 0, 3: 12}, 2, past) == [(3, 0), (1, 2)]


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_first_seat_goes_to_whoever_at_the_table_has_had_it_least(seats):
    for paired, _, past in rounds_of(24, seats, 6, seed=2, leaving=0):
        firsts = Counter(table[0] for table in past)
        assert all(firsts[table[0]] == min(firsts[each] for each in table) for table in paired)


def test_a_field_wider_than_the_reach_has_no_repeat_or_second_bye_in_ten_rounds():
    dice, points, past = random.Random(1), dict.fromkeys(range(3 * pairing.REACH + 1), 0), []
    for _ in range(10):
        paired = pairing.swiss(points, 2, past)
        assert sorted(each for table in paired for each in table) == list(points)
        for table in paired:
            points[dice.choice(table)] += POINT
        past += paired

    assert len({frozenset(table) for table in past}) == len(past)
