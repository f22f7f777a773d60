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
def test_a_sole_winner_never_falls_and_a_sole_last_or_a_forfeit_never_rises(result):
    skills, ranks, forfeited = result
    for seat, skill in enumerate(scale.after(skills, ranks, forfeited)):
        gain = scale.value_of(skill.mu) - scale.value_of(skills[seat].mu)
        alone = ranks.count(ranks[seat]) == 1
        if alone and ranks[seat] == 1:
            assert gain >= 0
        if seat in forfeited or (alone and ranks[seat] == max(ranks)):
            assert gain <= 0
        assert skill.sigma > 0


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
