"""Searching for people, one's record against someone, and lists narrowed to friends."""

from urllib.parse import quote

import pytest

from accounts import friends
from accounts.models import User
from accounts.restrictions import FOR_GOOD
from games import people
from games.models import Seat
from games.ratings.models import Rating
from tests.support.api import faults, ok, refusal, start
from tests.support.queries import statements


def found(player, typed=""):
    rows = player.every(f"/users?limit=2&q={quote(typed)}")
    return [(row["username"], row["relation"]) for row in rows]


def finished(winner, *losers, **settings):
    match = start(winner, *losers, **settings)
    for loser in losers:
        ok(loser.post(f"/matches/{match['id']}/resign"))
    return match


def test_search_puts_friends_and_recent_opponents_first(ana, sign_up):
    others = {name: sign_up(name) for name in ("bo-a", "Bo-b", "bo-c", "bo-d", "carl", "abo")}
    friends.make(ana.user, others["bo-d"].user)
    start(ana, others["bo-c"], others["carl"])
    others["bo-a"].create(invite=["ana"])  # inviting makes nobody an opponent
    near = [("bo-d", "friend"), ("bo-c", "opponent")]
    assert found(ana, "BO") == [*near, ("bo-a", None), ("Bo-b", None)]
    assert found(ana) == [*near, ("carl", "opponent")]


@pytest.mark.parametrize(
    ("typed", "names"),
    [("БО", ["бобо"]), ("a_", ["a_b"]), ("%", []), ("\0", []), ("an", []), (" ", [])],
)
def test_search_takes_what_is_typed_as_text(ana, typed, names):
    for name in ("бобо", "a_b", "axb"):
        User.objects.create_user(name)
    answer = ana.get(f"/users?q={quote(typed)}")
    if "\0" in typed:
        assert list(faults(answer)) == ["q"]
        assert list(people.search(ana.user, typed)) == []
    else:
        assert [row["username"] for row in ok(answer)["results"]] == names


def test_search_leaves_out_whoever_cannot_be_invited(ana, sign_up):
    kinds = ("blocked", "blocker", "choosy", "choosy-friend", "closed", "open", "suspended", "was")
    others = {kind: sign_up(f"x-{kind}") for kind in kinds}
    ok(ana.put("/me/blocks/x-blocked"), 204)
    ok(others["blocker"].put("/me/blocks/ana"), 204)
    for kind, contact in (("choosy", "friends"), ("choosy-friend", "friends"), ("was", "everyone")):
        ok(others[kind].patch("/me/preferences", {"contact": contact}))
    for kind in ("choosy-friend", "suspended"):
        friends.make(ana.user, others[kind].user)
    User.objects.filter(username="x-closed").update(is_active=False)
    User.objects.filter(username="x-suspended").update(suspended_until=FOR_GOOD)
    assert [name for name, _ in found(ana, "x")] == ["x-choosy-friend", "x-open", "x-was"]


def test_yesterdays_opponent_is_suggested_before_many_friends(ana, stranger):
    for number in range(8):
        friends.make(ana.user, User.objects.create_user(f"friend{number}"))
    finished(ana, stranger)
    with statements() as seen:
        names = [each.username for each in people.suggested(ana.user, 3)]
    assert (names, len(seen)) == (["stranger", "friend0", "friend1"], 2)


def test_a_profile_has_the_callers_record_against_them(ana, bobo, stranger):
    finished(ana, bobo)
    finished(ana, bobo, visibility="public")
    finished(stranger, ana, bobo)  # she resigns first, and ranks below him
    tie = finished(ana, bobo)
    Seat.objects.filter(match=tie["id"]).update(rank=1)
    finished(ana, stranger)
    start(ana, bobo)
    ranks = Seat.objects.filter(match__players=3).order_by("number").values_list("rank", flat=True)
    assert ranks[1] > ranks[2]
    assert ok(ana.get("/users/бобо"))["against_me"] == {"played": 4, "won": 2, "lost": 1, "tied": 1}
    assert ok(bobo.get("/users/ana"))["against_me"] == {"played": 4, "won": 1, "lost": 2, "tied": 1}
    assert ok(stranger.get("/users/бобо"))["against_me"]["played"] == 1
    assert ok(ana.get("/users/ana"))["against_me"]["played"] == 0


def test_ones_matches_can_be_narrowed_to_one_person(clock, ana, bobo, stranger):
    past, running = finished(ana, bobo), start(bobo, ana)
    start(ana, stranger)
    start(bobo, stranger)
    clock.skip(minutes=1)

    def ids(query):
        return {row["id"] for row in ana.every(f"/matches?limit=1&{query}")}

    assert ids("with=БОБО") == {past["id"], running["id"]}
    assert ids("with=бобо&updated_since=2020-01-01T00:00:00Z") == {past["id"], running["id"]}
    assert ids("with=бобо&status=finished") == {past["id"]}
    assert refusal(ana.get("/matches?with=nobody")) == (404, "not_found")


def test_the_leaderboard_can_rank_friends_among_themselves(ana, bobo, stranger):
    for player, mu in ((stranger, 30), (bobo, 28), (ana, 26)):
        Rating.objects.create(user=player.user, mu=mu, matches=1)
    friends.make(ana.user, bobo.user)
    ok(ana.put("/me/friends/stranger"), 204)
    rows = ana.every("/leaderboard?friends=true&limit=1")
    assert [(row["rank"], row["username"]) for row in rows] == [(1, "бобо"), (2, "ana")]
    assert len(ana.every("/leaderboard")) == 3
