"""The answers to a move, in the order checked. Each refused move breaks the later rules too."""

import pytest

from tests.support.api import fields_at_fault, ok, play_out, refusal, start

WRONG = {"turn": 999, "animal": 1, "count": 9}


def send(player, match, move):
    return player.post(f"/matches/{match['id']}/moves", move)


@pytest.fixture
def match(ana, bobo):
    return start(ana, bobo)


@pytest.mark.parametrize(
    "change",
    [
        *({"animal": value} for value in (0, 9, True, "1", None, "\ud800")),
        *({"count": value} for value in (0, -1, 1.5, True)),
        *({"turn": value} for value in (None, True, "1")),
        *({"from_open": -1}, {"cuont": 1}),
    ],
    ids=ascii,
)
def test_a_malformed_move_is_invalid_whoever_sends_it(match, stranger, change):
    assert fields_at_fault(send(stranger, match, WRONG | change)) == list(change)


def test_a_move_needs_its_turn_animal_and_count(match, ana):
    assert fields_at_fault(send(ana, match, {})) == ["turn", "animal", "count"]


@pytest.mark.parametrize(
    ("visibility", "answer"), [("public", (403, "forbidden")), ("private", (404, "not_found"))]
)
def test_a_move_needs_a_seat(ana, stranger, visibility, answer):
    assert refusal(send(stranger, ana.create(visibility=visibility), WRONG)) == answer


def test_a_double_tap_makes_one_move_and_succeeds_twice(match, ana):
    move = match["legal_moves"][0]
    assert ok(send(ana, match, move), 201) == ok(send(ana, match, move), 200)
    assert len(ana.events(match, after=match["seq"])) == 1


def test_a_retry_succeeds_even_after_the_match_has_ended(match, ana, bobo):
    move = match["legal_moves"][0]
    ana.move(match, move)
    play_out(match, ana, bobo)
    before = ana.view(match)
    assert ok(send(ana, match, move), 200) == before


def test_another_seats_move_is_no_retry(match, ana, bobo):
    move = match["legal_moves"][0]
    ana.move(match, move)
    assert refusal(send(bobo, match, move)) == (409, "stale_turn")


def test_a_match_that_is_not_active_takes_no_move(match, ana, bobo):
    waiting, aborted = ana.create(), ana.create()
    ok(ana.post(f"/matches/{aborted['id']}/leave"))
    play_out(match, ana, bobo)
    for each in (waiting, aborted, match):
        assert refusal(send(ana, each, WRONG)) == (409, "match_not_active")


@pytest.mark.parametrize("turn", [-1, 0, 2, 10**30])
def test_any_other_turn_is_stale(match, bobo, turn):
    assert refusal(send(bobo, match, WRONG | {"turn": turn})) == (409, "stale_turn")


def test_of_two_devices_with_different_moves_the_second_is_stale(match, ana):
    first, second = match["legal_moves"][:2]
    after = ana.move(match, first)
    assert refusal(send(ana, match, second)) == (409, "stale_turn")
    assert ana.view(match) == after


def test_yesterdays_tab_changes_nothing_though_it_is_that_seats_turn_again(match, ana, bobo):
    first, second = match["legal_moves"][:2]
    ana.move(match, first)
    bobo.move(match)
    before = ana.view(match)
    assert refusal(send(ana, match, second)) == (409, "stale_turn")
    assert ana.view(match) == before


def test_a_seat_waits_for_its_turn(match, bobo):
    assert refusal(send(bobo, match, WRONG | {"turn": 1})) == (409, "not_your_turn")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"count": 6}, "The hand has"),
        ({"count": 10**30}, "The hand has"),
        ({"from_open": 1}, "no open cards"),
        ({"from_open": 2}, "between 0 and count"),
    ],
)
def test_an_illegal_move_is_refused_with_the_reason(match, ana, change, reason):
    response = send(ana, match, match["legal_moves"][0] | change)
    assert refusal(response) == (422, "illegal_move")
    assert reason in response.json()["detail"]
    assert ana.view(match) == match


def test_a_legal_move_gives_the_new_view_and_its_captures_are_ignored(match, ana):
    move = match["legal_moves"][0] | {"captures": {"animal": 8, "count": 8}}
    view = ok(send(ana, match, move), 201)
    assert (view["turn"], view["to_move"], view["seq"]) == (2, 1, match["seq"] + 1)
    assert (view["game"]["waterhole"][move["animal"] - 1], view["game"]["scores"]) == (1, [0, 0])
    assert ana.view(match) == view


def test_open_cards_can_be_played_in_the_variant(ana, bobo):
    match = start(ana, bobo, variant="open_play")
    move = {"turn": 1, "animal": match["game"]["open"][0], "count": 1, "from_open": 1}
    assert ana.move(match, move)["game"]["hand"] == match["game"]["hand"]
    assert refusal(send(ana, match, move | {"from_open": 0})) == (409, "stale_turn")
