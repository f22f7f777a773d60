"""The clock's arithmetic, held to a model that counts minute by minute."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.engine import clock, payloads
from games.engine.clock import TurnClock
from games.engine.errors import NewerLog
from games.engine.events import MatchCreated
from games.engine.settings import Settings
from tests.support.minutes import MINUTE, Model

HOUR, DAY = 3600, 86400
# Each zone with a day on which its clocks change, if they ever do.
ZONES = [
    ("Europe/Sofia", "2027-03-28"),
    ("Europe/Sofia", "2027-10-31"),
    ("Australia/Lord_Howe", "2027-04-04"),  # by half an hour
    ("Australia/Lord_Howe", "2027-10-03"),
    ("America/St_Johns", "2027-03-14"),
    ("America/Santiago", "2027-04-04"),  # at midnight
    ("Africa/Cairo", "2027-04-30"),  # on a weekday
    ("Asia/Kolkata", "2027-01-07"),
    ("Asia/Kathmandu", "2027-01-07"),
    ("Pacific/Kiritimati", "2027-01-07"),
]


def minutes(least, most):
    """Whole hours are drawn often, so that times fall just on the edge of a pause."""
    hours = st.integers(-(-least // 60), most // 60).map(lambda each: each * 60)
    return (hours | st.integers(least, most)).map(lambda each: each * MINUTE)


@pytest.mark.parametrize(("zone", "day"), ZONES)
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(
    before=minutes(0, 4000),
    lengths=st.tuples(minutes(1, 2000), minutes(0, 600), minutes(0, 1500)),
    pauses=st.sampled_from([("nights",), ("weekends",), ("nights", "weekends"), ()]),
    stops=st.lists(
        st.tuples(st.sampled_from(["vacation", "outage"]), minutes(-900, 4000), minutes(1, 2000)),
        max_size=4,
    ),
    waited=minutes(0, 6000),
)
def test_it_agrees_with_counting_minutes(zone, day, before, lengths, pauses, stops, waited):
    start = datetime.fromisoformat(day).replace(tzinfo=UTC) - before
    spans = [(why, start + after, start + after + length) for why, after, length in stops]
    turn = TurnClock(
        start, *(int(each.total_seconds()) for each in lengths), pauses, ZoneInfo(zone)
    )
    for reason in ("vacation", "outage"):
        turn = turn.stopped(reason, [clock.span(*span) for why, *span in spans if why == reason])
    model = Model(zone, pauses, [span for _, *span in spans])
    own, gifts, reserve = lengths

    assert turn.deadline == model.after(start, own + gifts + reserve)
    assert turn.reserve_from == model.after(start, own + gifts)
    now = start + waited
    over = model.running(start, now) - own - gifts
    assert turn.reserve_used(now) == min(max(over, timedelta()), reserve).total_seconds()
    stop = turn.stop_at(now)
    resumes = model.after(now, MINUTE) - MINUTE
    assert (stop and stop.end) == (None if resumes == now else resumes)


def friday(hour):
    return datetime(2027, 1, 8, hour, tzinfo=UTC)


@pytest.mark.parametrize(
    ("start", "seconds", "pauses", "due"),
    [
        (friday(20), 2 * HOUR, ("nights",), "01-08 22:00:00"),
        (friday(20), 2 * HOUR + 1, ("nights",), "01-09 08:00:01"),
        (friday(23), HOUR, ("weekends",), "01-09 00:00:00"),
        (friday(23), HOUR, ("nights", "weekends"), "01-11 09:00:00"),
        (friday(12), 5 * DAY, ("weekends",), "01-15 12:00:00"),
        (friday(8), 90 * DAY, ("nights", "weekends"), "08-12 12:00:00"),
    ],
)
def test_a_pause_only_stops_the_clock(start, seconds, pauses, due):
    assert f"{TurnClock(start, seconds, pauses=pauses).deadline:%m-%d %H:%M:%S}" == due


def test_a_part_of_a_second_costs_no_reserve():
    turn = TurnClock(friday(12), 60, reserve_seconds=10)
    waits = (-5, 60.9, 61, 69.9, 70, 500)
    used = [turn.reserve_used(friday(12) + timedelta(seconds=each)) for each in waits]
    assert used == [0, 0, 1, 9, 10, 10]


@pytest.mark.parametrize(
    ("turn", "reserve", "is_long"),
    [
        (12 * HOUR, 0, True),
        (HOUR, 11 * HOUR, True),
        (HOUR, 11 * HOUR - 1, False),
        (HOUR - 1, 30 * DAY, False),
    ],
)
def test_a_reserve_can_make_up_twelve_hours(turn, reserve, is_long):
    assert clock.has_long_turns(Settings(turn_seconds=turn, reserve_seconds=reserve)) == is_long


def test_a_pause_from_a_newer_release_is_no_damage():
    stored = payloads.encode(MatchCreated(Settings(pauses=("holidays",)), 0, (), ()))
    with pytest.raises(NewerLog):
        payloads.decode("match_created", 1, stored)
