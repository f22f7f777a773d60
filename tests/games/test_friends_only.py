"""The `contact` preference: who can invite by name, and whose chat is seen."""

import pytest

from accounts import friends
from tests.support.api import faults, ok, start
from tests.support.notices import types


def choose(player, contact):
    assert ok(player.patch("/me/preferences", {"contact": contact}))["contact"] == contact


def say(player, match, text):
    ok(player.post(f"/matches/{match['id']}/messages", {"text": text}), 201)


def heard(player, match):
    return [each["text"] for each in player.every(f"/matches/{match['id']}/messages")]


def test_it_is_everyone_until_chosen_and_outlasts_other_changes(ana):
    assert ok(ana.get("/me/preferences"))["contact"] == "everyone"
    choose(ana, "friends")
    assert ok(ana.patch("/me/preferences", {"digest": None}))["contact"] == "friends"
    assert list(faults(ana.patch("/me/preferences", {"contact": "nobody"}))) == ["contact"]


def test_a_friend_can_invite_and_anyone_can_be_met_by_code(ana, bobo, stranger):
    choose(ana, "friends")
    friends.make(ana.user, bobo.user)
    bobo.create(invite=["ana"])
    assert types(ana) == ["invited"]
    assert start(stranger, ana)["status"] == start(ana, stranger)["status"] == "active"


def test_a_refusal_cannot_be_told_from_a_block(ana, bobo, stranger):
    def what_they_learn(player):
        past = start(player, ana)
        ok(player.post(f"/matches/{past['id']}/resign"))
        waiting = player.create()
        yield
        created = player.post("/matches", {"invite": ["ana"]})
        invited = player.post(f"/matches/{waiting['id']}/invite", {"username": "ana"})
        rematch = ok(player.post(f"/matches/{past['id']}/rematch"))
        ok(player.put("/me/friends/ana"), 204)
        yield {
            "refusals": [ok(created, 400), ok(invited, 400)],
            "rematch": [seat["status"] for seat in rematch["seats"]],
            "found": player.every("/users?q=an") + player.every("/users"),
            "friends": player.every("/me/friends"),
            "profile": ok(player.get("/users/ana")),
        }

    blocked, refused = what_they_learn(bobo), what_they_learn(stranger)
    next(blocked), next(refused)
    ok(ana.put("/me/blocks/бобо"), 204)
    after_a_block = next(blocked)
    choose(ana, "friends")
    assert next(refused) == after_a_block
    assert (after_a_block["rematch"], after_a_block["found"]) == (["playing", "open"], [])
    assert "invited" not in types(ana)


def test_only_friends_chat_is_seen_counted_or_told(ana, bobo, stranger):
    choose(ana, "friends")
    friends.make(ana.user, bobo.user)
    match = start(ana, bobo, stranger)
    say(stranger, match, "psst")
    assert (ana.view(match)["unread_messages"], "message" in types(ana)) == (0, False)
    say(bobo, match, "hello")
    say(ana, match, "hi")
    assert (ana.view(match)["unread_messages"], "message" in types(ana)) == (1, True)
    assert heard(ana, match) == ["hello", "hi"]
    assert heard(bobo, match) == ["psst", "hello", "hi"]


@pytest.mark.parametrize("change", ["contact", "friendship"])
def test_the_unread_count_follows_a_change(ana, bobo, change):
    def hear(wanted):
        if change == "contact":
            choose(ana, "everyone" if wanted else "friends")
        elif wanted:
            ok(ana.put("/me/friends/бобо"), 204)
            ok(bobo.put("/me/friends/ana"), 204)
        else:
            ok(bobo.delete("/me/friends/ana"), 204)
        return ana.view(match)["unread_messages"], heard(ana, match)

    choose(ana, "friends")
    match = start(ana, bobo)
    say(bobo, match, "hello")
    assert hear(True) == (1, ["hello"])
    assert hear(False) == (0, [])
