"""The `contact` preference: who can invite by name, and whose chat is seen."""

import pytest

from accounts import friends
from tests.support import clubs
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


def test_friends_come_as_they_like_and_a_stranger_on_her_word(ana, bobo, stranger):
    choose(ana, "friends")
    friends.make(ana.user, bobo.user)
    bobo.create(invite=["ana"])
    assert types(ana) == ["invited"]
    assert start(stranger, ana)["status"] == start(ana, bobo)["status"] == "active"
    assert stranger.join(ana.create(invite=["stranger"]))["status"] == "active"
    public = ana.create(visibility="public")
    assert [[row["id"] for row in each.every("/lobby")] for each in (ana, bobo)] == [
        [public["id"]]
    ] * 2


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
            "joining": [
                ok(player.post(f"/matches/{each['id']}/join", {"code": each["join_code"]}), 403)
                for each in tables
            ],
            "lists": [player.every(each) for each in ("/lobby", "/watch", club_tables)],
            "rematch": [seat["status"] for seat in rematch["seats"]],
            "found": player.every("/users?q=an") + player.every("/users"),
            "friends": player.every("/me/friends"),
            "profile": ok(player.get("/users/ana")),
        }

    club = clubs.found(ana, bobo, stranger)
    club_tables = f"{club['path']}/matches?status=waiting"
    tables = [ana.create(**each) for each in ({}, {"visibility": "public"}, {"club": club["id"]})]
    ana.create(visibility="public", bots=["easy"], first_seat=0)
    blocked, refused = what_they_learn(bobo), what_they_learn(stranger)
    next(blocked), next(refused)
    ok(ana.put("/me/blocks/бобо"), 204)
    after_a_block = next(blocked)
    choose(ana, "friends")
    assert next(refused) == after_a_block
    assert (after_a_block["rematch"], after_a_block["found"]) == (["playing", "open"], [])
    assert after_a_block["lists"] == [[], [], []]
    assert "invited" not in types(ana)


def test_only_friends_chat_is_seen_counted_or_told(ana, bobo, stranger):
    choose(ana, "friends")
    friends.make(ana.user, bobo.user)
    match = start(bobo, ana, stranger)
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
    match = start(bobo, ana)
    say(bobo, match, "hello")
    assert hear(True) == (1, ["hello"])
    assert hear(False) == (0, [])
