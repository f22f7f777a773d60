from datetime import timedelta

import pytest

from games.clocks import heartbeat
from games.clocks.sweep import sweep
from tests.support.api import start
from tests.support.clock import START, deadline_of


@pytest.fixture
def match(clock, ana, bobo):
    return start(ana, bobo, turn_seconds=3600, on_timeout="forfeit")


def given_back(player, match):
    return [event["seconds"] for event in player.events(match) if event.get("reason") == "outage"]


def test_an_outage_is_given_back_whole_and_once_before_any_timeout(clock, ana, match):
    clock.wait(minutes=50)
    clock.outage(hours=3)
    assert deadline_of(ana.view(match)) == START + timedelta(hours=4)
    clock.wait(minutes=9)
    assert ana.view(match)["status"] == "active"
    clock.wait(minutes=1)
    assert ana.view(match)["status"] == "finished"
    assert given_back(ana, match) == [3 * 3600]


def test_an_outage_that_ended_before_the_deadline_is_given_back_at_the_deadline(clock, ana, match):
    clock.outage(minutes=10)
    clock.wait(minutes=50)
    assert deadline_of(ana.view(match)) == START + timedelta(minutes=70)


def test_nobody_times_out_while_only_the_web_server_is_down(clock, ana, match):
    clock.wait(seconds=3595)
    for _ in range(6):
        clock.wait(seconds=10, up=["sweep"])
    heartbeat.beat("web")
    sweep()
    assert deadline_of(ana.view(match)) == START + timedelta(minutes=61)


def test_only_the_part_of_an_outage_within_the_turn_is_given(clock, ana, bobo, match):
    clock.skip(minutes=30, up=["web"])
    ana.move(match)
    clock.wait(minutes=20, up=["web"])
    clock.wait(minutes=40)
    assert given_back(bobo, match) == [20 * 60]


def test_a_second_outage_adds_only_its_own_length(clock, ana, match):
    clock.outage(hours=2)
    clock.outage(hours=5)
    assert given_back(ana, match) == [2 * 3600, 5 * 3600]


def test_a_short_gap_is_no_outage(clock, ana, match):
    clock.wait(seconds=3580)
    clock.outage(seconds=30)
    assert ana.view(match)["status"] == "finished"
