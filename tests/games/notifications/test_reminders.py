from datetime import timedelta

import pytest

from games.notifications.channels import hand_out
from games.notifications.models import Notification
from tests.support.api import ok, start
from tests.support.clock import START
from tests.support.notices import deliver_after, types

DAY = 24 * 3600
NIGHT = {"quiet_hours": {"start": "22:00", "end": "08:00"}}


def due_after():
    return Notification.objects.get(type="deadline_near", at=None).due_at - START


def give(player, match, seconds):
    ok(player.post(f"/matches/{match['id']}/more-time", {"seconds": seconds}))


@pytest.mark.parametrize(("days", "hours"), [(1, 18), (7, 7 * 24 - 12)])
def test_one_warning_comes_with_a_quarter_left_or_twelve_hours(clock, ana, bobo, days, hours):
    start(ana, bobo, turn_seconds=days * DAY)
    deliver_after(clock, hours=hours, seconds=-1)
    assert "deadline_near" not in types(ana)
    for _ in range(3):
        deliver_after(clock, seconds=1)
        assert types(ana).count("deadline_near") == 1


def test_a_turn_that_was_played_gets_no_warning(clock, ana, bobo):
    ana.move(start(ana, bobo, turn_seconds=DAY))
    deliver_after(clock, hours=19)
    assert (types(ana).count("deadline_near"), types(bobo).count("deadline_near")) == (0, 1)
    assert not Notification.objects.filter(at=None).exists()


def test_a_warning_follows_its_deadline(clock, ana, bobo):
    give(bobo, start(ana, bobo, turn_seconds=DAY), 3600)
    assert due_after() == timedelta(hours=19)


@pytest.mark.parametrize(("hours", "warnings"), [(1, 1), (24, 2)])
def test_a_second_warning_needs_a_deadline_that_moved_far(clock, ana, bobo, hours, warnings):
    match = start(ana, bobo, turn_seconds=DAY)
    deliver_after(clock, hours=18)
    give(bobo, match, hours * 3600)
    deliver_after(clock, hours=hours + 1)
    assert types(ana).count("deadline_near") == warnings


def test_a_warning_waits_out_a_vacation(clock, ana, bobo):
    start(ana, bobo, turn_seconds=DAY)
    ana.post("/me/vacation")
    deliver_after(clock, days=2)
    ana.delete("/me/vacation")
    assert due_after() == timedelta(days=2, hours=18)


def test_a_warning_lost_in_an_outage_comes_with_the_time_given_back(clock, ana, bobo):
    start(ana, bobo, turn_seconds=DAY)
    clock.outage(days=2)
    deliver_after(clock, hours=17)
    assert "deadline_near" not in types(ana)
    deliver_after(clock, hours=1)
    assert types(ana).count("deadline_near") == 1


def test_a_warning_goes_out_before_quiet_hours(clock, ana, bobo):
    ok(ana.patch("/me/preferences", NIGHT))
    start(ana, bobo, turn_seconds=DAY)  # at noon, so the warning would come at six
    assert due_after() == timedelta(hours=9, minutes=45)


def test_a_warning_follows_new_quiet_hours_and_a_new_zone(clock, ana, bobo):
    start(ana, bobo, turn_seconds=DAY)
    ok(ana.patch("/me/preferences", NIGHT))
    hand_out()
    assert due_after() == timedelta(hours=9, minutes=45)
    ok(ana.patch("/me", {"time_zone": "Atlantic/Azores"}))
    hand_out()
    assert due_after() == timedelta(hours=10, minutes=45)
    ok(ana.patch("/me/preferences", {"quiet_hours": None}))
    hand_out()
    assert due_after() == timedelta(hours=18)
