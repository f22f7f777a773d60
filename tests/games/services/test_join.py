import pytest

from tests.support.api import fields_at_fault, ok, refusal, start


def join(player, match, **body):
    return player.post(f"/matches/{match['id']}/join", body)


def test_the_last_seat_starts_the_match(ana, bobo, stranger):
    match = ana.create(players=3)
    second, third = bobo.join(match, entropy=" 7"), stranger.join(match)
    assert (second["you"], second["status"], second["game"]) == (1, "waiting", None)
    assert (third["you"], third["status"]) == (2, "active")
    assert (third["game"]["hand_counts"], third["game"]["deck_count"]) == ([5, 5, 5], 49)
    assert [seat["entropy"] for seat in third["seats"]] == ["", " 7", ""]


@pytest.mark.parametrize("players", [2, 3])
def test_joining_twice_changes_nothing(ana, bobo, players):
    match = ana.create(players=players)
    first = bobo.join(match, entropy="a")
    assert bobo.join(match, entropy="b") == ok(join(bobo, match)) == first


@pytest.mark.parametrize("code", [None, "", "AAA-AAA-AA0", "зебра"])
def test_a_private_match_stays_hidden_without_its_code(ana, bobo, code):
    assert refusal(join(bobo, ana.create(), code=code)) == (404, "not_found")


def test_a_code_opens_only_its_own_match(ana, bobo):
    code = ana.create()["join_code"]
    assert refusal(join(bobo, ana.create(), code=code)) == (404, "not_found")


def test_a_code_may_be_typed_loosely(ana, bobo):
    match = ana.create()
    assert ok(join(bobo, match, code=" ".join(match["join_code"].lower())))["you"] == 1


def test_a_public_match_needs_no_code(ana, bobo):
    assert ok(join(bobo, ana.create(visibility="public")))["you"] == 1


def test_a_full_match_takes_nobody(ana, bobo, stranger):
    match = start(ana, bobo)
    assert refusal(join(stranger, match, code=match["join_code"])) == (409, "match_full")
    assert ana.view(match) == match


def test_an_aborted_match_takes_nobody(ana, bobo):
    match = ana.create(visibility="public")
    ok(ana.post(f"/matches/{match['id']}/leave"))
    assert refusal(join(bobo, match)) == (409, "match_not_active")


@pytest.mark.parametrize("body", [{"entropy": "\n"}, {"code": 7}, {"seat": 1}])
def test_a_bad_request_takes_no_seat(ana, bobo, body):
    match = ana.create(visibility="public")
    assert fields_at_fault(join(bobo, match, **body)) == list(body)
    assert ana.view(match) == match
