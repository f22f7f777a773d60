import pytest

from tests.support.api import fields_at_fault, ok, refusal, start
from tests.support.chat import block, heard, say, unread


def statuses(player, match):
    return [seat["status"] for seat in player.view(match)["seats"]]


def test_blocking_and_lifting_twice_change_nothing_more(ana, bobo, stranger):
    for name in ("бобо", "БОБО", "stranger"):
        ok(ana.put(f"/me/blocks/{name}"), 204)
    assert [each["username"] for each in ana.every("/me/blocks?limit=1")] == ["stranger", "бобо"]
    assert bobo.every("/me/blocks") == []

    for _ in range(2):
        ok(ana.delete("/me/blocks/бобо"), 204)
    assert [each["username"] for each in ana.every("/me/blocks")] == ["stranger"]


def test_one_cannot_block_oneself_or_nobody(ana):
    assert fields_at_fault(ana.put("/me/blocks/ana")) == ["username"]
    for name in ("nobody", "a%00b"):
        assert refusal(ana.put(f"/me/blocks/{name}")) == (404, "not_found")


def test_neither_side_can_invite_or_join_the_other(ana, bobo):
    block(ana, bobo)
    ok(bobo.delete("/me/blocks/ana"), 204)  # only the blocker can lift it
    for one, other in ((ana, bobo), (bobo, ana)):
        assert fields_at_fault(one.post("/matches", {"invite": [other.user.username]}))
        match = one.create(visibility="public")
        assert refusal(other.post(f"/matches/{match['id']}/join")) == (403, "forbidden")


def test_a_block_hides_chat_both_ways_but_not_from_others_and_play_goes_on(ana, bobo, stranger):
    match = start(ana, bobo, stranger)
    say(bobo, match, "b")
    block(ana, bobo)
    assert unread(ana, match) == 0
    say(ana, match, "a")
    ana.move(match)

    seen = [(heard(each, match), unread(each, match)) for each in (ana, bobo, stranger)]
    assert seen == [(["a"], 0), (["b"], 0), (["b", "a"], 2)]
    ok(ana.delete("/me/blocks/бобо"), 204)
    assert (heard(ana, match), unread(ana, match)) == (["b", "a"], 1)


@pytest.mark.parametrize("host_blocks", [True, False])
def test_a_block_cancels_the_invitation_between_the_two(ana, bobo, stranger, host_blocks):
    match = ana.create(players=3, invite=["бобо", "stranger"])
    block(*((ana, bobo) if host_blocks else (bobo, ana)))

    assert statuses(ana, match) == ["playing", "open", "invited"]
    assert bobo.every("/matches") == []


def test_of_two_guests_the_blocker_gives_way(ana, bobo, stranger):
    match = ana.create(players=3, invite=["бобо", "stranger"])
    block(stranger, bobo)
    assert statuses(ana, match) == ["playing", "invited", "open"]
