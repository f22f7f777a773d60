from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.engine import rules
from games.ratings import scale

SKILLS = st.builds(scale.Skill, st.floats(-25, 75), st.floats(0.5, scale.FIRST.sigma))


@st.composite
def results(draw):
    skills = draw(st.lists(SKILLS, min_size=2, max_size=4))
    totals = [draw(st.integers(0, 2)) for _ in skills]
    forfeited = draw(st.permutations(range(len(skills))))[: draw(st.integers(0, len(skills) - 1))]
    return skills, rules.ranks(totals, forfeited), forfeited


@settings(max_examples=300, derandomize=True, deadline=None)
@given(results())
def test_a_winner_never_falls_and_a_sole_last_or_a_forfeit_never_rises(result):
    skills, ranks, forfeited = result
    for seat, skill in enumerate(scale.after(skills, ranks, forfeited)):
        gain = scale.value_of(skill.mu) - scale.value_of(skills[seat].mu)
        alone = ranks.count(ranks[seat]) == 1
        if ranks[seat] == 1 < max(ranks):
            assert gain >= 0
        if seat in forfeited or (alone and ranks[seat] == max(ranks)):
            assert gain <= 0
        assert skill.sigma > 0


@settings(max_examples=300, derandomize=True, deadline=None)
@given(results())
def test_of_two_equals_the_better_place_gains_more_whoever_else_plays(result):
    skills, ranks, forfeited = result
    one, other, *_ = scale.after([skills[0], skills[0], *skills[2:]], ranks, forfeited)
    if ranks[0] == ranks[1]:
        assert one == pytest.approx(other)
    else:
        ahead, behind = (one, other) if ranks[0] < ranks[1] else (other, one)
        assert ahead.mu >= behind.mu if 0 in forfeited and 1 in forfeited else ahead.mu > behind.mu


@pytest.mark.parametrize("players", [2, 3, 4])
def test_among_newcomers_the_numbers_follow_the_places_in_every_result(players):
    for ranks in {rules.ranks(totals, []) for totals in product(range(players), repeat=players)}:
        values = [scale.value_of(each.mu) for each in scale.after([scale.FIRST] * players, ranks)]
        assert tuple(1 + sum(other > value for other in values) for value in values) == ranks


def test_a_favourite_who_shares_first_place_loses_nothing():
    skills = [scale.Skill(60, 8), scale.FIRST, scale.FIRST]
    favourite, also_first, last = scale.after(skills, [1, 1, 3])
    assert favourite.mu == 60
    assert last.mu < scale.FIRST.mu < also_first.mu


def test_equals_who_tie_keep_their_number():
    for players in (2, 3, 4):
        tied = scale.after([scale.FIRST] * players, [1] * players)
        assert {scale.value_of(skill.mu) for skill in tied} == {1500}


def test_equals_who_share_a_place_move_together():
    skills = scale.after([scale.FIRST] * 4, [2, 1, 4, 2])
    second, first, last, also_second = (scale.value_of(skill.mu) for skill in skills)
    assert first > second == also_second > last


def test_a_tie_brings_unequal_players_closer():
    strong, weak = scale.Skill(35, 4), scale.Skill(20, 4)
    then_strong, then_weak = scale.after([strong, weak], [1, 1])
    assert weak.mu < then_weak.mu < then_strong.mu < strong.mu
