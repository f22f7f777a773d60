from datetime import timedelta

from tests.support.api import ok, refusal, start
from tests.support.clock import START, deadline_of


def give(player, match, body=None, headers=None):
    return player.post(f"/matches/{match['id']}/more-time", body, headers)


def test_a_player_gives_the_one_to_move_a_turns_time_or_a_chosen_time(clock, ana, bobo):
    match = start(ana, bobo)
    assert deadline_of(ok(give(bobo, match))) == START + timedelta(days=4)
    view = ok(give(bobo, match, {"seconds": 3600}))
    assert deadline_of(view) == START + timedelta(days=4, hours=1)
    last = ana.events(match)[-1]
    assert (last["type"], last["reason"]) == ("deadline_moved", "more_time")
    assert last["deadline"] == view["deadline"]


def test_a_retry_under_the_same_key_gives_once(clock, ana, bobo):
    match = start(ana, bobo)
    for _ in range(2):
        view = ok(give(bobo, match, headers={"Idempotency-Key": "a"}))
    assert deadline_of(view) == START + timedelta(days=4)


def test_nobody_gives_time_to_themselves_or_from_outside(ana, bobo, stranger):
    match = start(ana, bobo, visibility="public")
    assert refusal(give(ana, match)) == refusal(give(stranger, match)) == (403, "forbidden")


def test_time_meant_for_a_past_turn_goes_to_nobody(ana, bobo):
    match = start(ana, bobo)
    ana.move(match)
    bobo.move(match)
    assert refusal(give(bobo, match, {"turn": 1})) == (409, "stale_turn")


def test_a_turn_gets_thirty_more_days_at_most(ana, bobo):
    match = start(ana, bobo)
    ok(give(bobo, match, {"seconds": 30 * 86400}))
    assert refusal(give(bobo, match, {"seconds": 1})) == (400, "invalid")
