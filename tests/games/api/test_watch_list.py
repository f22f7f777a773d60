"""`GET /watch` and its page, and a profile by its id."""

import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from accounts.restrictions import FOR_GOOD
from tests.support.api import ok, refusal, start


def listed(player):
    return [row["id"] for row in player.every("/watch?limit=1")]


def change(player, **fields):
    User.objects.filter(pk=player.user.pk).update(**fields)


@pytest.fixture
def public(ana, bobo):
    return start(ana, bobo, visibility="public")


def test_only_running_public_matches_are_listed_newest_first(ana, bobo, stranger, clock):
    older = start(ana, bobo, visibility="public")
    clock.skip(seconds=1)
    newer = start(ana, bobo, visibility="public")
    start(ana, bobo)
    ana.create(visibility="public")
    ok(ana.post(f"/matches/{start(ana, bobo, visibility='public')['id']}/resign"))
    ana.move(older)

    assert listed(stranger) == [newer["id"], older["id"]]


def test_a_row_holds_no_hand_and_no_code(public, stranger):
    (row,) = stranger.every("/watch?expand=view")
    assert (row["you"], row.keys() & {"game", "join_code"}) == (None, set())


def test_a_block_hides_a_match_whoever_made_it(public, ana, sign_up):
    blocker, blocked, other = map(sign_up, ("blocker", "blocked", "other"))
    ok(blocker.put("/me/blocks/ana"), 204)
    ok(ana.put("/me/blocks/blocked"), 204)

    assert list(map(listed, (blocker, blocked, other))) == [[], [], [public["id"]]]


def test_a_suspended_players_match_is_not_offered(public, bobo, stranger):
    change(bobo, suspended_until=FOR_GOOD)
    assert listed(stranger) == []


def test_a_child_is_offered_nothing(public, ana, stranger):
    change(stranger, guardian=ana.user)
    assert refusal(stranger.get("/watch")) == (403, "forbidden")


@pytest.mark.usefixtures("no_rate_limits")
@pytest.mark.parametrize("path", ["/api/v1/watch", "/watch"])
def test_the_list_costs_the_same_however_long(ana, bobo, stranger, client, path):
    client.force_login(stranger.user)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {stranger.token}"
    client.get(path)  # a first visit also notes the visitor
    costs = set()
    for _ in range(3):
        match = start(ana, bobo, visibility="public")
        with CaptureQueriesContext(connection) as captured:
            assert match["id"] in client.get(path).text
        costs.add(len(captured))
    assert len(costs) == 1


def test_the_lobby_leads_to_the_page_and_the_page_to_the_table(public, stranger, client):
    client.force_login(stranger.user)
    assert 'href="/watch"' in client.get("/lobby").text
    assert 'href="/watch"' not in client.get("/").text

    page = client.get("/watch").text

    assert f'href="/matches/{public["id"]}"' in page
    assert "Your turn" not in page
    assert "yours first" not in page
    assert client.get(f"/matches/{public['id']}").status_code == 200


def test_an_id_gives_the_same_profile_and_outlasts_a_change_of_name(ana, bobo):
    ok(ana.patch("/me", {"username": "anna"}))
    assert ok(bobo.get(f"/users/by-id/{ana.user.id}")) == ok(bobo.get("/users/anna"))


@pytest.mark.parametrize("why", ["closed", "suspended", "child"])
def test_a_profile_that_is_hidden_by_name_is_hidden_by_id(ana, bobo, stranger, why):
    reasons = {
        "closed": {"is_active": False},
        "suspended": {"suspended_until": FOR_GOOD},
        "child": {"guardian": bobo.user},
    }
    change(ana, **reasons[why])

    by_id = stranger.get(f"/users/by-id/{ana.user.id}")

    assert refusal(by_id) == (404, "not_found")
    assert by_id.json() == stranger.get("/users/ana").json()


@pytest.mark.parametrize("user_id", [uuid.UUID(int=1), "ana"], ids=str)
def test_an_unknown_id_is_not_found(ana, user_id):
    assert refusal(ana.get(f"/users/by-id/{user_id}")) == (404, "not_found")
