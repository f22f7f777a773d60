import json
from dataclasses import replace

import pytest

from games.engine import game, payloads, plans, record, record_check, record_reader, rules, view
from games.engine.errors import BadRecord, IllegalMove
from games.engine.plans import Option
from games.engine.replay import replay
from tests.support.positions import cards, legal_moves, position, random_play, started


def played(state, *options):
    options = [Option(*cards([animal]), *more) for animal, *more in options]
    events = plans.play(state, 0, plans.trials(state, 0, options))
    return (events[0].animal, events[0].count) if events else None


def test_the_first_option_that_chases_enough_is_played():
    state = position([8, 8, 5, 1, 1], waterhole={8: 1, 7: 2, 5: 2, 2: 1})
    assert played(state, (8, 1, 0, 1), (5, 1, 0, 2), (8, 2, 0, 2), (1, 1)) == (8, 2)
    assert played(state, (5, 1, 0, 1), (8, 2, 0, 2)) == (5, 1)
    assert played(state, (8, 2, 0, 3), (1, 1)) == (1, 1)
    assert played(state, (8, 2, 0, 3)) is None


def test_an_option_whose_open_cards_are_gone_is_passed_over():
    state = position([8, 8, 5, 1, 1], row=[2, 3, 5])
    assert played(state, (8, 3, 1), (5, 2, 1)) == (5, 2)


def test_a_plan_may_count_on_open_cards_to_come_but_not_on_cards_that_the_hand_lacks():
    state = position([8, 8, 5, 1, 1], row=[2, 3, 5])
    state = replace(state, game=replace(state.game, to_move=1))
    [elephant] = cards([8])
    assert plans.make(state, 0, 1, [Option(elephant, 5, 3)]).for_turn == 2
    for wrong in ((4, 1), (4, 4), (1, 2), (0, 0), (1, 0, -1)):
        with pytest.raises(IllegalMove, match="Option 2: "):
            plans.make(state, 0, 1, [Option(elephant, 1), Option(elephant, *wrong)])


@pytest.mark.parametrize("seed", range(5))
def test_any_chase_fits_just_when_the_hand_can_chase_two_and_its_preview_is_true(seed):
    fitted = set()
    for _, state in random_play(started(seed, players=2 + seed % 3), seed):
        if (seat := state.to_move) is None:
            break
        options = plans.any_chase(state.game.hands[seat])
        assert 1 <= len(options) <= plans.MAX_OPTIONS
        prey = [game.capture_by(move, state.game.waterhole) for move in legal_moves(state)]
        events = plans.play(state, seat, plans.trials(state, seat, options))
        assert bool(events) == any(each and each.count >= 2 for each in prey)
        shown = plans.preview(view.state_view(state, seat), options)
        if events:
            assert options[shown["chosen"]].move == events[0].move
            assert events[0].captured.count >= 2
        else:
            assert shown["chosen"] is None
        fitted.add(bool(events))
    assert fitted == {True, False}


def test_only_a_planned_move_is_marked_in_the_log_and_the_record():
    state = started()
    while not state.is_over:
        planned, move = state.turn == 2, legal_moves(state)[0]
        events = rules.decide(state, state.to_move, state.turn, move, planned=planned)
        stored = payloads.encode(events[0])
        assert ("planned" in stored) == planned
        assert payloads.decode("move_played", 1, stored) == events[0]
        state = replay(events, state)
    written = record.write(state, ["ana", "bobo"])
    moves = written["games"][0]["moves"]
    assert [move.get("planned") for move in moves[:3]] == [None, True, None]
    assert record_check.check(record_reader.read(json.dumps(written))).totals == state.totals
    moves[1]["auto"] = True
    with pytest.raises(BadRecord, match="move 2, planned: must be false"):
        record_reader.read(json.dumps(written))
