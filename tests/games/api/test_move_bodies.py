"""A process remembers the moves that it has found well formed, and nothing more about them."""

import pytest

from tests.support.api import fields_at_fault, ok, refusal, start


def send(player, match, move):
    return player.post(f"/matches/{match['id']}/moves", move)


def test_the_same_body_is_judged_anew_for_each_player(ana, bobo):
    match = start(ana, bobo)
    move = match["legal_moves"][0]
    assert refusal(send(bobo, match, move)) == (409, "not_your_turn")
    assert ok(send(ana, match, move), 201)["turn"] == 2
    assert ok(send(ana, match, move))["turn"] == 2


@pytest.mark.parametrize("count", [True, "1"])
def test_a_value_that_only_resembles_a_valid_one_is_refused(ana, bobo, count):
    match = start(ana, bobo)
    move = match["legal_moves"][0] | {"count": 1}
    ok(send(ana, match, move), 201)
    assert fields_at_fault(send(ana, match, move | {"count": count})) == ["count"]
