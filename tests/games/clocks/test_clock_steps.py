"""Whatever the clock has done, no timeout is early, none stalls, and a new turn has its length."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from games.clocks import heartbeat, timeouts
from games.clocks.sweep import sweep
from games.models import ClockStep, Outage
from games.store import clock_steps
from tests.support.api import ok, start
from tests.support.clock import START, deadline_of

HOUR, DAY = 3600, 24 * 3600
TURN = 600


def begin(ana, bobo, seconds=TURN):
    return start(ana, bobo, turn_seconds=seconds, on_timeout="forfeit")


def assert_times_out(clock, player, match, *, after, by=None):
    clock.wait(seconds=after - 1)
    assert player.view(match)["status"] == "active"
    clock.wait(seconds=(by or after) - after + 1)
    assert player.view(match)["status"] == "finished"
    call_command("verify")


@pytest.fixture
def watched(clock, monkeypatch, django_capture_on_commit_callbacks):
    """As in a server. The monotonic clock stands still, so every move of the wall's is a step."""
    monkeypatch.setattr(clock_steps, "time", type("Still", (), {"monotonic": lambda: 0.0}))
    monkeypatch.setattr(clock_steps.watch, "last", (START, 0.0))
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.mark.parametrize("size", [HOUR, -HOUR, 30 * DAY, -30 * DAY])
@pytest.mark.parametrize("lasting", [0, 100])
class TestAClockThatIsWrongAndIsPutRight:
    def test_a_turn_from_before(self, clock, ana, bobo, size, lasting):
        match = begin(ana, bobo)
        clock.wait(seconds=200)
        clock.step(size)
        clock.wait(seconds=lasting)
        clock.step(-size)
        assert_times_out(clock, ana, match, after=TURN - 200 - lasting, by=TURN)

    def test_a_turn_from_meanwhile(self, clock, ana, bobo, size, lasting):
        clock.step(size)
        match = begin(ana, bobo)
        clock.wait(seconds=lasting)
        clock.step(-size)
        assert_times_out(clock, ana, match, after=TURN - lasting, by=TURN)

    def test_a_turn_from_afterwards(self, clock, ana, bobo, size, lasting):
        clock.step(size)
        clock.wait(seconds=lasting)
        clock.step(-size)
        match = begin(ana, bobo)
        assert_times_out(clock, ana, match, after=TURN)


def test_a_turn_begun_before_any_part_has_seen_the_step_back_has_its_length(clock, ana, bobo):
    clock.step(HOUR)
    clock.step(-HOUR, seen=False)
    match = begin(ana, bobo)
    sweep()
    assert_times_out(clock, ana, match, after=TURN)


def test_a_turn_from_a_jump_that_no_heartbeat_saw_has_its_length(clock, ana, bobo):
    clock.step(30 * DAY, seen=False)
    match = begin(ana, bobo)
    clock.step(-30 * DAY, seen=False)
    ok(bobo.post(f"/matches/{match['id']}/more-time", {"seconds": 60}))
    sweep()
    assert deadline_of(ana.view(match)) == START + timedelta(seconds=TURN + 60)
    assert_times_out(clock, ana, match, after=TURN + 60)


def test_a_turn_from_a_dip_that_no_heartbeat_saw_is_not_lost(clock, ana, bobo, watched):
    clock.step(-HOUR, seen=False)
    with watched():
        match = begin(ana, bobo)
    with watched():
        clock.step(HOUR)
    assert ana.view(match)["status"] == "active"
    assert deadline_of(ana.view(match)) == START + timedelta(seconds=TURN)


def test_a_step_forward_that_is_shorter_than_an_outage_is_given_back(clock, ana, bobo, watched):
    match = begin(ana, bobo, seconds=60)
    for _ in range(3):
        with watched():
            clock.step(20)
    assert deadline_of(ana.view(match)) == START + timedelta(seconds=120)


def test_an_outage_after_a_step_back_is_given_back(clock, ana, bobo):
    clock.step(DAY)
    match = begin(ana, bobo)
    clock.step(-DAY)
    clock.outage(hours=2)
    assert_times_out(clock, ana, match, after=TURN)


def test_a_timeout_is_dropped_if_the_clock_goes_back_while_it_is_judged(clock, ana, bobo):
    match = begin(ana, bobo)
    timeouts.time_out(match["id"], START + timedelta(hours=1), unless_set_back=True)
    assert ana.view(match)["status"] == "active"


def test_machines_that_differ_a_little_make_no_step(clock):
    for seconds in (1.5, -1.5) * 3:
        clock.step(seconds)
    assert not ClockStep.objects.exists()
    assert not Outage.objects.exists()
    assert heartbeat.accounted_until() == timezone.now()


def test_a_jump_does_not_end_the_wait_for_players(clock, ana):
    match = ana.create()
    clock.wait(days=13)
    clock.step(30 * DAY)
    clock.wait(hours=23)
    assert ana.view(match)["status"] == "waiting"
    clock.wait(hours=1)
    assert ana.view(match)["status"] == "aborted"


def test_a_planned_vacation_that_a_jump_began_costs_the_turn_nothing(clock, ana, bobo):
    match = begin(ana, bobo, seconds=DAY)
    ok(ana.post("/me/vacation", {"starts_at": (START + timedelta(days=20)).isoformat()}))
    clock.step(30 * DAY)
    clock.step(-30 * DAY)
    assert_times_out(clock, ana, match, after=DAY)


def test_a_turn_that_starts_again_keeps_its_vacation(clock, ana, bobo):
    ok(ana.post("/me/vacation", {}))
    clock.step(HOUR)
    match = begin(ana, bobo, seconds=DAY)
    clock.step(-HOUR)
    assert deadline_of(ana.view(match)) == START + timedelta(days=31)


@pytest.mark.parametrize("seen", [True, False])
@pytest.mark.parametrize("later", [0, 2 * HOUR])
def test_updated_since_misses_nothing_after_a_step_back(clock, ana, bobo, seen, later):
    running = begin(ana, bobo, seconds=DAY)
    clock.step(HOUR, seen=seen)
    over = begin(ana, bobo)
    ok(bobo.post(f"/matches/{over['id']}/resign"))
    clock.step(-HOUR, seen=seen)
    sweep()
    cursor = ana.every("/matches?updated_since=2020-01-01T00:00:00Z")[-1]["updated_at"]
    assert cursor == ana.view(over)["updated_at"]
    clock.wait(seconds=60)
    ana.move(running)
    clock.wait(seconds=later)
    assert running["id"] in [each["id"] for each in ana.every(f"/matches?updated_since={cursor}")]
