import pytest

from tests.support.api import ok, refusal, start


def leave(player, match):
    return player.post(f"/matches/{match['id']}/leave")


def test_leaving_frees_the_seat_for_the_next_to_come(ana, bobo, stranger, sign_up):
    match = ana.create(players=4)
    bobo.join(match, entropy="mine")
    stranger.join(match)
    view = ok(leave(bobo, match))
    assert view["you"] is view["join_code"] is None
    assert view["seats"][1] == match["seats"][1]
    assert bobo.every("/matches") == []
    assert refusal(bobo.get(f"/matches/{match['id']}")) == (404, "not_found")
    assert sign_up("cleo").join(match)["you"] == 1
    assert bobo.join(match)["you"] == 3


@pytest.mark.parametrize(("visibility", "status"), [("public", 200), ("private", 404)])
def test_leaving_twice_changes_nothing(ana, bobo, visibility, status):
    match = ana.create(players=3, visibility=visibility)
    bobo.join(match)
    ok(leave(bobo, match))
    before = ana.view(match)
    assert leave(bobo, match).status_code == status
    assert ana.view(match) == before


def test_the_creator_leaving_aborts_the_match_once(ana, bobo):
    match = ana.create(players=3)
    bobo.join(match)
    view = ok(leave(ana, match))
    assert view["status"] == bobo.view(match)["status"] == "aborted"
    assert ok(leave(ana, match)) == view
    assert bobo.events(match)[-1]["reason"] == "creator_left"


def test_nobody_leaves_after_the_start(ana, bobo):
    match = start(ana, bobo)
    for player in (ana, bobo):
        assert refusal(leave(player, match)) == (409, "match_started")
    assert ana.view(match) == match
