import pytest

from games.notifications.floods import A_DAY
from games.notifications.models import PushSubscription
from tests.support.api import ok, start
from tests.support.notices import Post, deliver_after, types, verify


@pytest.fixture
def post(clock, ana, monkeypatch):
    """What is sent to ana, who has mail and push."""
    verify(ana)
    PushSubscription.objects.create(user=ana.user, endpoint="https://push.example/1")
    return Post(monkeypatch)


def pester(clock, host):
    match = host.create(invite=["ana"])
    deliver_after(clock, seconds=1)
    ok(host.post(f"/matches/{match['id']}/leave"))
    deliver_after(clock, seconds=1)


def test_inviting_and_calling_off_causes_a_few_mails_and_pushes_a_day(
    clock, post, ana, bobo, stranger
):
    for _ in range(6):
        pester(clock, bobo)
    assert len(post.types("email")) == len(post.types("push")) == A_DAY == 3
    assert types(ana) == ["invited", "match_finished"] * 6
    pester(clock, stranger)
    assert len(post.types("email")) == 5
    clock.skip(days=1)
    pester(clock, bobo)
    assert len(post.types("email")) == 7


def test_invitations_that_were_accepted_do_not_count(clock, post, ana, bobo):
    for _ in range(5):
        match = bobo.create(invite=["ana"], first_seat=0)
        deliver_after(clock, seconds=1)
        ana.join(match)
    assert post.types("email") == ["invited"] * 5


def test_joining_and_leaving_cannot_flood_a_host(clock, post, ana, bobo):
    match = ana.create(players=3, visibility="public")
    for _ in range(5):
        bobo.join(match)
        ok(bobo.post(f"/matches/{match['id']}/leave"))
        deliver_after(clock, seconds=1)
    assert post.types("email") == ["player_left"] * A_DAY


def test_gifts_of_a_second_cannot_flood_an_opponent(clock, post, ana, bobo):
    match = start(ana, bobo)
    for _ in range(5):  # all at one instant
        ok(bobo.post(f"/matches/{match['id']}/more-time", {"seconds": 1}))
    deliver_after(clock, seconds=1)
    assert post.types("email") == ["time_given"] * A_DAY


def test_time_given_back_after_an_outage_mails_nobody(clock, post, ana, bobo):
    start(ana, bobo, turn_seconds=3600)
    clock.outage(hours=2)
    deliver_after(clock, seconds=1)
    assert "deadline_moved" in types(ana)
    assert "deadline_moved" not in post.types("email") + post.types("push")
