from datetime import timedelta

import pytest

from games.clocks import timeouts
from games.clocks.sweep import sweep
from games.models import Event, Match
from games.store import position_cache
from games.store.verify import verify
from tests.support.api import ok, start
from tests.support.clock import START, deadline_of


def moves(player, match):
    return [event for event in player.events(match) if event["type"] == "move_played"]


def test_the_sweep_has_a_stand_in_move_with_nobody_watching(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=3600)
    clock.wait(seconds=3599)
    assert Match.objects.get().turn == 1
    clock.wait(seconds=1)
    assert Match.objects.get().turn == 2
    view = ana.view(match)
    assert [(move["seat"], move["auto"]) for move in moves(ana, match)] == [(0, True)]
    assert view["seats"][0]["misses"] == 1
    assert deadline_of(view) == START + timedelta(hours=2)


def test_the_third_miss_in_a_row_forfeits(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=3600)
    for _ in range(2):
        clock.wait(hours=1)
        bobo.move(match)
    clock.wait(hours=1)
    view = ana.view(match)
    assert (view["status"], view["winners"], view["results"]) == ("finished", [1], [])
    assert [(s["status"], s["rank"], s["misses"]) for s in view["seats"]] == [
        ("timed_out", 2, 3),
        ("playing", 1, 0),
    ]
    assert verify(match["id"]) == []


def test_a_move_of_ones_own_wipes_out_the_misses(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=3600)
    clock.wait(hours=1)
    bobo.move(match)
    assert ana.move(match)["seats"][0]["misses"] == 0


def test_under_forfeit_the_first_miss_does(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=3600, on_timeout="forfeit")
    clock.wait(hours=1)
    assert ana.view(match)["winners"] == [1]
    assert moves(ana, match) == []


def test_a_late_move_counts_and_the_timeout_that_waited_does_nothing(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=3600)
    clock.skip(hours=2)
    ana.move(match)
    timeouts.time_out(match["id"], START + timedelta(hours=2))
    assert [move["auto"] for move in moves(ana, match)] == [False]


def test_more_time_that_beats_the_timeout_cancels_it(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=3600)
    clock.skip(hours=1)
    ok(bobo.post(f"/matches/{match['id']}/more-time"))
    timeouts.time_out(match["id"], START + timedelta(hours=1))
    assert moves(ana, match) == []


def test_sweeping_twice_times_out_once(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=3600)
    clock.wait(hours=5)
    sweep()
    assert len(moves(ana, match)) == 1


def test_daylight_saving_moves_no_deadline(clock, ana, bobo):
    ok(ana.patch("/me", {"time_zone": "Europe/Sofia"}))
    clock.skip(days=79)  # the clocks go forward on 28 March 2027
    assert deadline_of(start(ana, bobo)) == START + timedelta(days=81)


def test_a_match_that_waits_14_days_is_aborted(clock, ana, bobo):
    match = ana.create(players=3)
    clock.wait(days=13)
    assert bobo.join(match)["status"] == "waiting"
    clock.wait(days=1)
    assert ana.view(match)["status"] == "aborted"
    assert ana.events(match)[-1]["reason"] == "expired"


def test_a_bad_match_is_logged_and_postponed_and_blocks_no_other(clock, ana, bobo, caplog):
    bad = start(ana, bobo, turn_seconds=60)
    good = start(ana, bobo, turn_seconds=120)
    Event.objects.filter(match=bad["id"], seq=2).update(version=0)
    position_cache.forget_all()
    clock.wait(minutes=2)
    clock.wait(seconds=5)
    assert ana.view(good)["turn"] == 2
    assert caplog.text.count(f"Match {bad['id']} failed") == 1

    Event.objects.filter(match=bad["id"], seq=2).update(version=1)
    clock.wait(minutes=10)
    assert ana.view(bad)["turn"] == 2


@pytest.mark.parametrize("matches", [1, 5])
def test_an_idle_sweep_takes_the_same_few_queries(
    clock, ana, bobo, matches, django_assert_max_num_queries
):
    for _ in range(matches):
        start(ana, bobo)
    with django_assert_max_num_queries(11):
        sweep()
