import re

from django.db import transaction

from games.notifications.models import Notification
from tests.support.api import ok, play_out, start
from tests.support.notices import inbox, types
from tests.support.queries import statements


def test_the_inbox_needs_no_worker(ana, bobo):
    match = start(ana, bobo)
    assert (types(ana), types(bobo)) == (["match_started", "your_turn"], ["match_started"])
    ana.move(match)
    notice = inbox(bobo)[-1]
    assert (notice["type"], notice["match"], notice["turn"]) == ("your_turn", match["id"], 2)


def test_each_cause_is_told_once_in_a_match_of_two_games(ana, bobo):
    end = play_out(start(ana, bobo, games=2), ana, bobo)
    turns = [each["turn"] for each in inbox(ana) + inbox(bobo) if each["type"] == "your_turn"]
    moves = [each for each in ana.events(end) if each["type"] == "move_played"]
    assert sorted(turns) == list(range(1, len(moves) + 1))
    for player in (ana, bobo):
        others = [each for each in types(player) if each != "your_turn"]
        assert others == ["match_started", "match_finished"]


def test_a_move_that_is_rolled_back_tells_nobody(ana, bobo):
    match = start(ana, bobo)
    with transaction.atomic():
        ana.move(match)
        transaction.set_rollback(True)
    assert types(bobo) == ["match_started"]


def test_a_repeated_move_tells_nobody_again(ana, bobo):
    match = start(ana, bobo)
    ana.move(match, match["legal_moves"][0])
    ok(ana.post(f"/matches/{match['id']}/moves", match["legal_moves"][0]))
    assert types(bobo).count("your_turn") == 1


def test_a_player_hears_that_a_stand_in_moved(clock, ana, bobo):
    start(ana, bobo, turn_seconds=3600, on_timeout="autoplay")
    clock.wait(seconds=3601)
    assert (types(ana)[-1], types(bobo)[-1]) == ("stand_in_moved", "your_turn")


def test_a_forfeited_seat_hears_only_of_its_timeout_and_the_end(clock, ana, bobo, stranger):
    match = start(ana, bobo, stranger, turn_seconds=3600, on_timeout="forfeit")
    clock.wait(seconds=3601)
    clock.skip(seconds=1)
    play_out(match, bobo, bobo, stranger)
    assert types(ana) == ["match_started", "your_turn", "timed_out", "match_finished"]


def test_an_aborted_match_is_told_as_finished(clock, ana):
    ana.create(players=2)
    clock.wait(days=15)
    assert types(ana) == ["match_finished"]


def test_bots_are_told_nothing(ana):
    ana.move(ana.create(players=2, bots=["easy"], first_seat=0))
    assert types(ana) == ["match_started", "your_turn", "your_turn"]
    assert not Notification.objects.exclude(user=ana.user).exists()


def test_a_move_touches_notifications_with_one_insert(ana, bobo):
    match = start(ana, bobo)
    with statements() as made:
        ana.move(match, match["legal_moves"][0])
    assert re.findall(r'(\w+) \w+ "notifications_', " ".join(made)) == ["INSERT"]
    assert " ".join(made).count('"notifications_') == 1
