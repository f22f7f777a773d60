from datetime import timedelta

import pytest

from accounts.models import User
from games.clocks import vacation
from tests.support.api import fields_at_fault, ok, refusal, start
from tests.support.clock import START, deadline_of

DAY = 86400


def days_to_deadline(player, match):
    return (deadline_of(player.view(match)) - START) / timedelta(days=1)


def bank(player):
    return ok(player.get("/me/vacation"))["remaining_seconds"] / DAY


def test_starting_adds_the_whole_bank_and_ending_takes_back_the_rest(clock, ana, bobo):
    match = start(ana, bobo)
    assert ok(ana.post("/me/vacation"))["active"]
    assert days_to_deadline(bobo, match) == 32
    assert bobo.view(match)["seats"][0]["on_vacation"]
    clock.wait(days=5)
    assert not ok(ana.delete("/me/vacation"))["active"]
    assert (days_to_deadline(bobo, match), bank(ana)) == (7, 25)


def test_starting_or_ending_twice_changes_nothing(clock, ana, bobo):
    match = start(ana, bobo)
    for _ in range(2):
        ok(ana.post("/me/vacation"))
        clock.wait(days=1)
    assert days_to_deadline(ana, match) == 32
    for _ in range(2):
        ok(ana.delete("/me/vacation"))
        clock.wait(days=0.5)
    assert days_to_deadline(ana, match) == 4


def test_a_turn_that_begins_during_a_vacation_waits_for_its_end(clock, ana, bobo):
    match = start(ana, bobo)
    ok(bobo.post("/me/vacation"))
    assert days_to_deadline(ana, match) == 2
    clock.wait(days=1)
    ana.move(match)
    assert days_to_deadline(ana, match) == 32
    clock.wait(days=3)
    ok(bobo.delete("/me/vacation"))
    assert days_to_deadline(ana, match) == 6


def test_short_turns_run_on(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=12 * 3600 - 1)
    ok(ana.post("/me/vacation"))
    clock.wait(hours=12)
    assert ana.view(match)["turn"] == 2


def test_nobody_can_pause_for_ever(clock, ana, bobo):
    match = start(ana, bobo, on_timeout="forfeit")
    for _ in range(36):
        ok(ana.post("/me/vacation"))
        clock.wait(days=1)
    assert ana.view(match)["winners"] == [1]


def test_the_bank_refills_by_one_day_in_twelve_up_to_thirty(clock, ana):
    ok(ana.post("/me/vacation"))
    clock.wait(days=30)
    assert (bank(ana), ok(ana.get("/me/vacation"))["active"]) == (0, False)
    clock.wait(days=24)
    assert bank(ana) == 2
    for _ in range(3):
        clock.wait(days=170)
        held = bank(ana)
    assert held == 30


def test_a_planned_vacation_begins_by_itself(clock, ana, bobo):
    match = start(ana, bobo)
    planned = ok(ana.post("/me/vacation", {"starts_at": "2027-01-08T14:00:00+02:00"}))
    assert not planned["active"]
    assert days_to_deadline(ana, match) == 2
    clock.wait(days=1.5)
    assert (days_to_deadline(ana, match), bank(ana)) == (32, 29.5)


def test_a_planned_vacation_can_be_called_off_at_no_cost(clock, ana, bobo):
    match = start(ana, bobo)
    ok(ana.post("/me/vacation", {"starts_at": "2027-01-08T12:00:00Z"}))
    assert ok(ana.delete("/me/vacation"))["starts_at"] is None
    clock.wait(days=1.5)
    assert (days_to_deadline(ana, match), bank(ana)) == (2, 30)


def test_the_sweep_finishes_visits_that_a_crash_cut_short(clock, ana, bobo, monkeypatch):
    match = start(ana, bobo)
    with monkeypatch.context() as crash:
        crash.setattr(vacation, "visit_matches", lambda user: None)
        ok(ana.post("/me/vacation"))
    clock.wait(seconds=5)
    assert days_to_deadline(ana, match) == 32
    assert User.objects.get(username="ana").vacation_visit_at == START + timedelta(days=30)


@pytest.mark.parametrize(
    "when", ["soon", 7, True, ["2027"], "2020-01-01T00:00:00Z", "9999-12-31T23:59:59-10:00"]
)
def test_a_bad_start_is_invalid(clock, ana, when):
    assert refusal(ana.post("/me/vacation", {"starts_at": when})) == (400, "invalid")


@pytest.mark.parametrize("called_off", [False, True])
def test_unused_time_is_taken_back_though_the_next_vacation_was_planned_first(
    clock, ana, bobo, monkeypatch, called_off
):
    match = start(ana, bobo)
    ok(ana.post("/me/vacation"))
    clock.wait(days=1)
    with monkeypatch.context() as crash:
        crash.setattr(vacation, "visit_matches", lambda user: None)
        ok(ana.delete("/me/vacation"))
        ok(ana.post("/me/vacation", {"starts_at": "2027-06-01T12:00:00Z"}))
        if called_off:
            ok(ana.delete("/me/vacation"))
    clock.wait(seconds=0)
    assert days_to_deadline(ana, match) == 3


def on_day(days):
    return (START + timedelta(days=days)).isoformat()


@pytest.mark.parametrize("reserve", [0, 1])
def test_a_vacation_with_an_end_costs_and_gives_only_its_length(clock, ana, bobo, reserve):
    match = start(ana, bobo, turn_seconds=2 * DAY - reserve, reserve_seconds=reserve)
    ok(ana.post("/me/vacation", {"starts_at": on_day(1), "ends_at": on_day(4)}))
    clock.wait(days=2)
    assert (days_to_deadline(ana, match), bank(ana)) == (5, 29)
    assert bobo.view(match)["clock"]["stopped_until"].startswith("2027-01-11T12:00:00")
    clock.wait(days=2)
    assert (bank(ana), ok(ana.get("/me/vacation"))["active"]) == (27, False)
    assert (days_to_deadline(ana, match), bobo.view(match)["clock"]["stopped_for"]) == (5, None)
    clock.wait(days=12)
    assert bank(ana) == 28


def test_the_end_can_be_moved_while_away_as_far_as_the_bank_reaches(clock, ana, bobo):
    match = start(ana, bobo)
    ok(ana.post("/me/vacation", {"ends_at": on_day(4)}))
    clock.wait(days=1)
    for days in (30, 2):
        ok(ana.post("/me/vacation", {"ends_at": on_day(days)}))
        assert (days_to_deadline(ana, match), bank(ana)) == (2 + days, 29)
    assert fields_at_fault(ana.post("/me/vacation", {"ends_at": on_day(30.1)})) == ["ends_at"]
    another = {"starts_at": on_day(10), "ends_at": on_day(12)}
    assert fields_at_fault(ana.post("/me/vacation", another)) == ["starts_at"]


@pytest.mark.parametrize(
    "when", ["soon", 7, on_day(0), on_day(2), on_day(32.1), "9999-12-31T23:59:59-10:00"]
)
def test_a_bad_end_is_invalid(clock, ana, when):
    answer = ana.post("/me/vacation", {"starts_at": on_day(2), "ends_at": when})
    assert fields_at_fault(answer) == ["ends_at"]
    assert ok(ana.get("/me/vacation"))["starts_at"] is None
