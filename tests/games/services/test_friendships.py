"""Asking, accepting and parting; friend links; and what keeps requests from pestering."""

import pytest

from accounts import friends
from accounts.models import FriendLink, Friendship, User
from accounts.restrictions import FOR_GOOD
from games.notifications.floods import A_DAY
from games.notifications.models import Notification
from games.services import friendships
from kariba_site.ops import pruning
from tests.support.api import PASSWORD, faults, ok, refusal
from tests.support.notices import Post, deliver_after, inbox, types, verify


def ask(player, other):
    ok(player.put(f"/me/friends/{other.user.username}"), 204)


def end(player, other):
    ok(player.delete(f"/me/friends/{other.user.username}"), 204)


def listed(player):
    return {row["username"]: row["status"] for row in player.every("/me/friends?limit=2")}


def unread(player):
    return ok(player.get("/me/notifications"))["unread"]


def code_of(player):
    return {"code": ok(player.get("/me/friend-link"))["code"]}


def sanction(player, **until):
    User.objects.filter(pk=player.user.pk).update(**until)


@pytest.fixture
def post(clock, ana, monkeypatch):
    """What is sent to ana, who has mail."""
    verify(ana)
    return Post(monkeypatch)


def test_one_asks_and_the_other_accepts(ana, bobo):
    ask(bobo, ana)
    ask(bobo, ana)
    assert (listed(ana), listed(bobo)) == ({"бобо": "received"}, {"ana": "sent"})
    [request] = inbox(ana)
    assert (request["title"], request["read"]) == ("бобо wants to be your friend", False)
    assert request["data"] == {"user_id": str(bobo.user.id), "username": "бобо"}
    assert request["url"].endswith("/friends")
    assert not friends.are_friends(ana.user, bobo.user)

    ask(ana, bobo)
    ask(ana, bobo)
    assert (listed(ana), listed(bobo)) == ({"бобо": "friend"}, {"ana": "friend"})
    assert [each["title"] for each in inbox(bobo)] == ["ana is now your friend"]
    assert unread(ana) == 0


@pytest.mark.parametrize("accepted", [False, True])
@pytest.mark.parametrize("by_asker", [False, True])
def test_either_can_end_it_and_nobody_is_told(ana, bobo, accepted, by_asker):
    ask(bobo, ana)
    if accepted:
        ask(ana, bobo)
    told = Notification.objects.count()
    for _ in range(2):
        end(*((bobo, ana) if by_asker else (ana, bobo)))
    assert (listed(ana), listed(bobo), unread(ana)) == ({}, {}, 0)
    assert Notification.objects.count() == told


def test_the_list_has_requests_first_and_pages(ana, sign_up):
    others = {name: sign_up(name) for name in ("zed", "Carl", "bea", "dan", "abe")}
    ask(others["zed"], ana)
    ask(ana, others["abe"])
    for name in ("Carl", "bea", "dan"):
        friends.make(ana.user, others[name].user)
    assert list(listed(ana)) == ["zed", "bea", "Carl", "dan", "abe"]


def test_bad_names_are_refused(ana):
    assert faults(ana.put("/me/friends/ANA")) == {"username": ["yourself"]}
    for name in ("nobody", "a%00b"):
        assert refusal(ana.put(f"/me/friends/{name}")) == (404, "not_found")
        assert refusal(ana.delete(f"/me/friends/{name}")) == (404, "not_found")


def test_a_block_parts_them_and_later_requests_only_look_sent(ana, bobo):
    friends.make(ana.user, bobo.user)
    ok(ana.put("/me/blocks/бобо"), 204)
    assert (listed(ana), listed(bobo)) == ({}, {})
    assert refusal(ana.put("/me/friends/бобо")) == (403, "forbidden")
    ask(bobo, ana)
    assert ok(bobo.post("/me/friends", code_of(ana)))["status"] == "sent"
    assert (listed(ana), listed(bobo), types(ana)) == ({}, {"ana": "sent"}, [])


def test_withdrawing_and_asking_again_tells_once_a_month(clock, post, ana, bobo):
    for _ in range(4):
        ask(bobo, ana)
        deliver_after(clock, seconds=1)
        end(bobo, ana)
    assert types(ana) == post.types("email") == ["friend_request"]
    clock.skip(days=31)
    ask(bobo, ana)
    deliver_after(clock, seconds=1)
    assert (len(post.types("email")), unread(ana)) == (2, 1)


def test_a_request_that_is_withdrawn_at_once_is_not_sent(clock, post, ana, bobo):
    ask(bobo, ana)
    end(bobo, ana)
    deliver_after(clock, seconds=1)
    assert post.attempts == []


def test_after_one_refusal_a_request_is_quiet_and_after_two_it_does_not_arrive(ana, bobo):
    ask(bobo, ana)
    end(ana, bobo)
    ask(bobo, ana)
    assert (listed(ana), unread(ana)) == ({"бобо": "received"}, 0)
    end(ana, bobo)
    ask(bobo, ana)
    assert (listed(ana), listed(bobo), unread(ana)) == ({}, {"ana": "sent"}, 0)
    ask(ana, bobo)  # she may still change her mind
    assert listed(ana) == {"бобо": "friend"}


def test_a_request_shares_its_senders_mail_for_the_day(clock, post, ana, bobo):
    for _ in range(A_DAY):
        bobo.create(invite=["ana"])
        deliver_after(clock, seconds=1)
    ask(bobo, ana)
    deliver_after(clock, seconds=1)
    assert post.types("email") == ["invited"] * A_DAY
    assert types(ana)[-1] == "friend_request"


def test_unanswered_requests_are_capped(clock, monkeypatch, ana, bobo, stranger):
    monkeypatch.setattr(friendships, "MAX_REQUESTS_WHILE_NEW", 1)
    ask(ana, bobo)
    assert faults(ana.put("/me/friends/stranger")) == {"username": ["too_many"]}
    clock.skip(days=8)
    ask(ana, stranger)


def test_friends_are_capped_on_both_sides(monkeypatch, ana, bobo, stranger):
    monkeypatch.setattr(friendships, "MAX_FRIENDS", 1)
    ask(ana, stranger)
    friends.make(ana.user, bobo.user)
    assert faults(stranger.put("/me/friends/ana")) == {"username": ["too_many"]}
    assert faults(bobo.put("/me/friends/stranger")) == {"username": ["too_many"]}
    assert listed(stranger) == {"ana": "received"}


def test_a_link_makes_friends_at_once_until_it_is_replaced(ana, bobo, stranger):
    old = code_of(ana)
    assert ok(ana.get("/me/friend-link"))["url"].endswith(f"/befriend/{old['code']}")
    for _ in range(2):
        assert ok(bobo.post("/me/friends", old))["status"] == "friend"
    assert types(ana) == ["friend_added"]
    new = ok(ana.post("/me/friend-link"))
    assert refusal(stranger.post("/me/friends", old)) == (404, "not_found")
    ok(stranger.post("/me/friends", {"code": new["code"]}))
    assert listed(ana) == {"бобо": "friend", "stranger": "friend"}


def test_a_link_is_no_way_back_for_someone_who_was_removed(ana, bobo):
    ok(bobo.post("/me/friends", code_of(ana)))
    end(ana, bobo)
    assert ok(bobo.post("/me/friends", code_of(ana)))["status"] == "sent"
    assert listed(ana) == {"бобо": "received"}


def test_a_suspension_withholds_a_request_and_a_link_until_it_is_lifted(clock, post, ana, bobo):
    ask(bobo, ana)
    code = code_of(bobo)
    sanction(bobo, suspended_until=FOR_GOOD)
    deliver_after(clock, seconds=1)
    assert (listed(ana), types(ana), post.attempts) == ({}, [], [])
    assert refusal(ana.put("/me/friends/бобо")) == (404, "not_found")
    assert refusal(ana.post("/me/friends", code)) == (404, "not_found")
    sanction(bobo, suspended_until=None)
    assert (listed(ana), types(ana)) == ({"бобо": "received"}, ["friend_request"])


def test_a_muted_player_can_accept_but_not_ask(ana, bobo, stranger):
    ask(ana, bobo)
    sanction(bobo, muted_until=FOR_GOOD)
    assert refusal(bobo.put("/me/friends/stranger")) == (403, "muted")
    ask(bobo, ana)
    assert listed(bobo) == {"ana": "friend"}


def test_requests_and_refusals_are_pruned_but_friends_stay(clock, ana, bobo, stranger):
    friends.make(ana.user, bobo.user)
    ask(stranger, ana)
    ask(stranger, bobo)
    end(bobo, stranger)
    clock.skip(days=89)
    pruning.prune()
    assert Friendship.objects.count() == 5
    clock.skip(days=2)
    pruning.prune()
    assert list(Friendship.objects.values_list("status", flat=True)) == ["friend"] * 2


def test_friends_are_exported_and_erasure_leaves_nothing(ana, bobo, stranger):
    ask(bobo, ana)
    ok(ana.post("/me/friends", code_of(bobo)))
    ask(ana, stranger)
    exported = ok(ana.get("/me/export"))["friendships"]
    assert {row["other_username"]: row["status"] for row in exported} == listed(ana)
    assert code_of(ana)
    ok(ana.post("/me/deletion", {"password": PASSWORD}), 204)
    assert not Friendship.objects.exists()
    assert [link.user for link in FriendLink.objects.all()] == [bobo.user]
    assert types(bobo) == types(stranger) == []


def test_a_bot_accepts_a_request_and_sends_none(ana, bobo):
    ok(bobo.post("/me/bot", {}))
    assert refusal(bobo.put("/me/friends/ana")) == (403, "forbidden")
    assert ana.every("/me/friends") == []
    ok(ana.put("/me/friends/бобо"), 204)
    ok(bobo.put("/me/friends/ana"), 204)
    assert [row["status"] for row in ana.every("/me/friends")] == ["friend"]
