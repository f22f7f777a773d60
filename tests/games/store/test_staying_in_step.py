import pytest
from django.utils import timezone

from accounts.lib.api.codec import timestamp
from tests.support.api import ok, refusal, start


def seen(player, match, **body):
    return ok(player.post(f"/matches/{match['id']}/seen", body))["seen_seq"]


def changed(player, since):
    return player.every(f"/matches?limit=1&updated_since={since}")


def mark(clock):
    """A moment after all that has happened, and before all that will."""
    clock.skip(seconds=1)
    moment = timestamp(timezone.now())
    clock.skip(seconds=1)
    return moment


def test_seen_seq_moves_only_forward_and_never_past_the_log(ana, bobo):
    match = start(ana, bobo)
    assert [seen(ana, match, seq=seq) for seq in (2, 1, 10**6)] == [2, 2, match["seq"]]
    latest = ana.move(match)["seq"]
    assert seen(ana, match) == ana.every("/matches")[0]["seen_seq"] == latest


def test_seen_seq_belongs_to_one_player(ana, bobo, stranger):
    match = ana.create(players=3, visibility="public")
    bobo.join(match)
    assert seen(bobo, match) > ana.view(match)["seen_seq"] == 0
    assert stranger.view(match)["seen_seq"] is None
    assert refusal(stranger.post(f"/matches/{match['id']}/seen")) == (403, "forbidden")
    ok(bobo.post(f"/matches/{match['id']}/leave"))
    assert stranger.join(match)["seen_seq"] == 0


@pytest.mark.parametrize(
    ("route", "body"),
    [("seen", {}), ("code", {}), ("bots", {}), ("leave", {}), ("invite", {"username": "бобо"})],
)
def test_every_change_to_a_view_is_listed(clock, ana, bobo, route, body):
    match, _untouched = ana.create(), ana.create()
    since = mark(clock)
    assert changed(ana, since) == []
    ok(ana.post(f"/matches/{match['id']}/{route}", body))
    assert [each["id"] for each in changed(ana, since)] == [match["id"]]


def test_a_rematch_changes_the_old_match_too(clock, ana, bobo):
    match = start(ana, bobo)
    ok(ana.post(f"/matches/{match['id']}/resign"))
    since = mark(clock)
    again = ok(ana.post(f"/matches/{match['id']}/rematch"))
    assert {each["id"] for each in changed(bobo, since)} == {match["id"], again["id"]}


def test_changes_in_one_instant_are_all_listed(clock, ana):
    made = [ana.create() for _ in range(3)]
    listed = changed(ana, made[0]["updated_at"])
    assert sorted(each["id"] for each in listed) == sorted(each["id"] for each in made)


def test_a_match_that_one_has_left_comes_once_and_tells_nothing_later(clock, ana, bobo, stranger):
    match = ana.create(invite=["бобо"])
    since = mark(clock)
    ok(ana.post(f"/matches/{match['id']}/remove", {"username": "бобо"}))
    [gone] = changed(bobo, since)
    assert (gone["id"], gone["you"], gone["seats"]) == (match["id"], None, [])
    later = mark(clock)
    stranger.join(match)
    assert (changed(bobo, since), changed(bobo, later)) == ([gone], [])
