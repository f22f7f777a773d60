"""What one writer at a time hides on SQLite."""

from datetime import UTC, datetime
from functools import partial

import psycopg
import pytest

from tests.support.server import race
from tests.support.turns import begin, web_alone


@pytest.fixture(scope="module")
def server(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meeting")
    with web_alone(folder, DATABASE_URL=postgres.new_database()) as running:
        yield running


@pytest.fixture(scope="module")
def pair(server):
    return server.player(), server.player()


def together(players, path, body=None):
    answers = race([partial(player.post, path, body) for player in players])
    return [answer.raise_for_status().json() for answer in answers]


def test_two_who_look_for_a_match_at_once_meet(pair):
    for _ in range(5):
        one, other = together(pair, "/matches/find", {})
        assert one["id"] == other["id"]
        assert pair[0].view(one)["status"] == "active"


def test_two_who_ask_for_a_rematch_at_once_get_one(pair):
    match = begin(*pair)
    for _ in range(5):
        pair[0].post(f"/matches/{match['id']}/resign").raise_for_status()
        match, other = together(pair, f"/matches/{match['id']}/rematch")
        assert match["id"] == other["id"]
        assert pair[0].view(match)["status"] == "active"


def test_rated_matches_that_start_and_end_at_once_are_each_counted_up_to_five(server):
    ana, bobo = server.player(), server.player()
    tables = [(ana, bobo), (bobo, ana)] * 4
    matches = [(host.create(rated=True), guest) for host, guest in tables]
    for answer in race([partial(guest.join, match) for match, guest in matches]):
        answer.raise_for_status()
    for answer in race([partial(bobo.post, f"/matches/{m['id']}/resign") for m, _ in matches]):
        answer.raise_for_status()
    assert ana.get(f"/users/{ana.username}").json()["rating"]["matches"] == 5


def test_updated_since_misses_no_change_that_commits_late(server):
    player = server.player()
    slow, since = player.create(), datetime.now(UTC).isoformat()

    def changed():
        return player.get("/matches", updated_since=since).raise_for_status().json()["results"]

    with psycopg.connect(server.env["DATABASE_URL"]) as late:
        late.execute("SELECT 1 FROM games_match WHERE id = %s FOR NO KEY UPDATE", [slow["id"]])
        stamp = "UPDATE games_match SET updated_at = %s WHERE id = %s"
        late.execute(stamp, [datetime.now(UTC), slow["id"]])
        quick = player.create()
        heard = changed()
    since = heard[-1]["updated_at"] if heard else since

    assert {each["id"] for each in heard + changed()} == {slow["id"], quick["id"]}
