import pytest

from games.engine.cards import Animal, in_order
from games.engine.errors import IllegalMove
from games.engine.events import Capture, Move
from games.engine.view import state_view
from tests.support.positions import after, legal_moves, opening_log, position

MOUSE, MEERKAT, ZEBRA, GIRAFFE, OSTRICH, LEOPARD, RHINO, ELEPHANT = Animal

CHASES = {
    "across empty piles": ({RHINO: 2, GIRAFFE: 2}, Move(RHINO, 2), Capture(GIRAFFE, 2)),
    "a larger pile": ({RHINO: 4, ELEPHANT: 2}, Move(ELEPHANT, 1), Capture(RHINO, 4)),
    "one is not three": ({RHINO: 4}, Move(ELEPHANT, 1), None),
    "mice chase elephants": ({MOUSE: 4, ELEPHANT: 2}, Move(MOUSE, 1), Capture(ELEPHANT, 2)),
    "mice chase nothing else": ({MOUSE: 4, RHINO: 3}, Move(MOUSE, 1), None),
    "nothing weaker": ({ZEBRA: 3}, Move(ZEBRA, 1), None),
    "no wrap-around": ({MEERKAT: 2, ELEPHANT: 1}, Move(MEERKAT, 1), None),
    "elephants chase mice": ({ELEPHANT: 2, MOUSE: 3}, Move(ELEPHANT, 1), Capture(MOUSE, 3)),
    "one pile only": ({LEOPARD: 1, ZEBRA: 2, MOUSE: 5}, Move(LEOPARD, 3), Capture(ZEBRA, 2)),
    "two are not three": ({RHINO: 1, ZEBRA: 1}, Move(RHINO, 1), None),
    "only the pile played on": ({RHINO: 3}, Move(ZEBRA, 1), None),
}


@pytest.mark.parametrize(("waterhole", "move", "chased"), CHASES.values(), ids=CHASES)
def test_a_herd_chases_the_nearest_weaker_pile_and_stays(waterhole, move, chased):
    state = after(position([move.animal] * 5, waterhole=waterhole), move)
    left = {**waterhole, move.animal: waterhole.get(move.animal, 0) + move.count}
    gone = {chased.animal: left.pop(chased.animal)} if chased else {}
    assert state.moves[-1].captured == chased
    assert state.game.scores == (sum(gone.values()), 0)
    assert state.game.waterhole.counts == tuple(left.get(animal, 0) for animal in Animal)
    assert state.game.gone.counts == tuple(gone.get(animal, 0) for animal in Animal)


def test_seat_0_is_dealt_first_whoever_starts_and_the_open_row_last():
    dealt = opening_log(players=3, first_seat=2, variant="open_play")[-1]
    assert dealt.first_seat == 2
    assert dealt.hands == tuple(in_order(dealt.deck[at : at + 5]) for at in (0, 5, 10))
    assert dealt.open == in_order(dealt.deck[15:18])


def test_a_player_draws_what_is_left_and_play_goes_on():
    state = after(position([1, 1, 1, 5, 5], deck=[3]), Move(MOUSE, 3))
    assert (state.game.hands[0], state.game.deck, state.to_move) == ((3, 5, 5), (), 1)


def test_the_last_card_ends_the_game_and_its_chase_counts():
    state = after(position([7], waterhole={RHINO: 2, ZEBRA: 4}, deck=[]), Move(RHINO, 1))
    assert (state.status, state.totals, state.winners) == ("finished", (4, 0), (0,))


def test_the_hand_is_refilled_before_the_row():
    before = position([2, 2, 5, 5, 5], row=[2, 4, 6], deck=[8, 1, 7, 3])
    game = after(before, Move(MEERKAT, 3, from_open=1)).game
    assert (game.hands[0], game.open, game.deck) == ((1, 5, 5, 5, 8), (4, 6, 7), (3,))


def test_the_row_goes_short_when_the_hand_took_the_last_card():
    game = after(position([2, 5, 5, 5, 5], row=[2, 4, 6], deck=[8]), Move(MEERKAT, 2, 1)).game
    assert (game.hands[0], game.open) == ((5, 5, 5, 5, 8), (4, 6))


def test_all_three_open_cards_may_be_played_at_once():
    game = after(position([5] * 5, row=[2, 2, 2], waterhole={MOUSE: 1}), Move(MEERKAT, 3, 3)).game
    assert (game.hands[0], game.open, game.scores) == ((5,) * 5, (1, 2, 3), (1, 0))


def test_an_empty_hand_ends_the_game_though_open_cards_are_left():
    assert after(position([5], row=[2, 4], deck=[]), Move(OSTRICH, 1)).status == "finished"


def test_an_empty_row_does_not_end_the_game():
    assert after(position([5], row=[2], deck=[]), Move(MEERKAT, 1, 1)).status == "active"


def test_legal_moves_list_every_mix_of_hand_and_row():
    moves = [(move.count, move.from_open) for move in legal_moves(position([3], row=[3, 3]))]
    assert moves == [(1, 0), (1, 1), (2, 1), (2, 2), (3, 2)]


def test_the_mover_alone_sees_legal_moves_with_their_captures():
    state = position([7, 7], waterhole={RHINO: 1, GIRAFFE: 2})
    offered = [(move["count"], move["captures"]) for move in state_view(state, 0)["legal_moves"]]
    assert offered == [(1, None), (2, {"animal": 4, "count": 2})]
    assert state_view(state, 1)["legal_moves"] == state_view(state, None)["legal_moves"] == []


@pytest.mark.parametrize(
    ("row", "move", "reason"),
    [
        ([], Move(MOUSE, 0), "no passing"),
        ([], Move(MOUSE, 3), "The hand has 2 mice, and the move needs 3"),
        ([], Move(MOUSE, 1, 1), "no open cards"),
        ([1], Move(MOUSE, 2, 2), "The open row has 1 mouse, and the move needs 2"),
        ([1, 1], Move(MOUSE, 1, 2), "between 0 and count"),
        ([1], Move(MOUSE, 1, -1), "between 0 and count"),
    ],
)
def test_an_illegal_move_is_refused_with_its_reason(row, move, reason):
    with pytest.raises(IllegalMove, match=reason):
        after(position([1, 1, 5], row=row), move)
