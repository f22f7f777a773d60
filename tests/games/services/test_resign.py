import json

from games.engine import record_check, record_reader
from games.store.verify import verify
from tests.support.api import ok, play_out, refusal, start


def resign(player, match):
    return player.post(f"/matches/{match['id']}/resign")


def test_resigning_ends_a_match_for_two_and_the_game_counts_for_nothing(ana, bobo):
    match = start(ana, bobo)
    view = ok(resign(bobo, match))
    assert (view["status"], view["winners"], view["results"]) == ("finished", [0], [])
    assert ok(resign(bobo, match)) == view
    assert refusal(resign(ana, match)) == (409, "match_not_active")


def test_the_rest_play_on_and_those_who_left_first_rank_lowest(ana, bobo, sign_up):
    players = [ana, bobo, sign_up("third"), sign_up("fourth")]
    match = start(*players)
    assert ok(resign(players[2], match))["deadline"] == match["deadline"]
    assert ok(resign(ana, match))["to_move"] == 1

    view = play_out(match, *players)
    assert (view["seats"][0]["rank"], view["seats"][2]["rank"]) == (3, 4)
    moves = [event for event in ana.events(match) if event["type"] == "move_played"]
    assert {move["seat"] for move in moves if move["auto"]} == {0, 2}
    record = json.dumps(ok(ana.get(f"/matches/{match['id']}/record")))
    assert list(record_check.check(record_reader.read(record)).winners) == view["winners"]
    assert verify(match["id"]) == []


def test_a_match_ends_when_no_person_is_left(ana):
    match = ana.create(players=3, bots=["easy", "normal"])
    view = ok(resign(ana, match))
    assert (view["status"], view["winners"]) == ("finished", [1, 2])


def test_there_is_nothing_to_resign_before_the_start(ana):
    assert refusal(resign(ana, ana.create())) == (409, "match_not_active")
