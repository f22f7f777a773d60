from datetime import datetime

import pytest

from accounts import preferences
from accounts.models import User
from tests.support.api import fields_at_fault, ok

PATH = "/me/preferences"
NIGHT = {"start": "22:00", "end": "07:30"}
ALL = {"email": True, "webhook": True, "push": True}


def in_sofia(**chosen):
    return User(time_zone="Europe/Sofia", preferences=chosen)


def utc(text):
    return datetime.fromisoformat(f"2027-{text}Z")


def test_at_first_every_channel_gets_all_but_the_start_of_a_match(ana):
    shown = ok(ana.get(PATH))
    assert shown["channels"].pop("match_started") == dict.fromkeys(ALL, False)
    assert list(shown["channels"].values()) == [ALL] * len(shown["channels"])
    assert {"your_turn", "time_given", "message"} <= set(shown["channels"])
    assert (shown["quiet_hours"], shown["digest"]) == (None, None)


def test_a_change_leaves_the_rest_as_it_was(ana):
    ok(ana.patch(PATH, {"channels": {"your_turn": {"email": False}}, "quiet_hours": NIGHT}))
    ok(ana.patch(PATH, {"channels": {"your_turn": {"push": False}}, "digest": {"at": "08:00"}}))
    shown = ok(ana.get(PATH))
    assert shown["channels"]["your_turn"] == {"email": False, "webhook": True, "push": False}
    assert (shown["quiet_hours"], shown["digest"]) == (NIGHT, {"at": "08:00"})
    assert ok(ana.patch(PATH, shown | {"digest": None})) == shown | {"digest": None}


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"channels": {"my_turn": {}}}, "channels.my_turn"),
        ({"channels": {"your_turn": {"sms": True}}}, "channels.your_turn.sms"),
        ({"channels": {"your_turn": {"email": "no"}}}, "channels.your_turn.email"),
        ({"channels": None}, "channels"),
        ({"quiet_hours": {"start": "22:00"}}, "quiet_hours.end"),
        ({"quiet_hours": {"start": "22:00", "end": "22:00"}}, "quiet_hours"),
        ({"digest": {"at": "24:00"}}, "digest.at"),
        ({"digest": True}, "digest"),
    ],
)
def test_a_bad_preference_is_refused_by_name(ana, body, field):
    assert fields_at_fault(ana.patch(PATH, body)) == [field]


@pytest.mark.parametrize(
    ("moment", "period"),
    [
        ("01-07T19:59", None),
        ("01-07T20:00", ("01-07T20:00", "01-08T05:30")),
        ("01-08T05:29", ("01-07T20:00", "01-08T05:30")),
        ("01-08T05:30", None),
        ("03-28T02:00", ("03-27T20:00", "03-28T04:30")),  # the clocks go forward
        ("10-31T02:00", ("10-30T19:00", "10-31T05:30")),  # and back
    ],
)
def test_quiet_hours_follow_the_wall_clock(moment, period):
    found = preferences.quiet_period(in_sofia(quiet_hours=NIGHT), utc(moment))
    assert found == (period and tuple(map(utc, period)))


def test_quiet_hours_may_lie_within_one_day():
    user = in_sofia(quiet_hours={"start": "09:00", "end": "17:00"})
    assert preferences.quiet_period(user, utc("01-07T12:00"))[1] == utc("01-07T15:00")
    assert preferences.quiet_period(user, utc("01-07T23:00")) is None


@pytest.mark.parametrize(
    ("moment", "digest"),
    [
        ("01-07T01:29", "01-07T01:30"),
        ("01-07T01:30", "01-08T01:30"),
        ("03-27T12:00", "03-28T01:30"),  # 03:30 is skipped that night
        ("10-31T00:30", "11-01T01:30"),  # 03:30 comes twice
    ],
)
def test_there_is_one_digest_every_day(moment, digest):
    assert preferences.next_digest(in_sofia(digest={"at": "03:30"}), utc(moment)) == utc(digest)
