"""Matches that are held in a club, and their streams."""

import pytest

from games import tasks
from games.clubs import roster
from games.models import Match
from games.tournaments.models import Tournament
from kariba_site.streams.feed import Feed
from tests.kariba_site.streams.test_feed import Tape
from tests.support import clubs, tournaments
from tests.support.api import faults, ok, refusal, start


def listed(player, club, status=""):
    query = f"?status={status}" if status else ""
    return [row["id"] for row in player.every(f"{club['path']}/matches{query}")]


def test_members_join_with_no_code_and_nobody_else_finds_it(ana, bobo, club, stranger):
    match = ana.create(club=club["id"], visibility="public")
    assert (match["club"], match["settings"]["visibility"]) == (club["id"], "private")
    assert listed(bobo, club, "waiting") == [match["id"]]
    assert stranger.every("/lobby") == []
    path = f"/matches/{match['id']}"
    for answer in (
        stranger.post(f"{path}/join", {"code": match["join_code"]}),
        stranger.get(f"/invites/{match['join_code']}"),
        stranger.post("/matches", {"club": club["id"]}),
    ):
        assert refusal(answer) == (404, "not_found")
    invitation = ana.post(f"{path}/invite", {"username": "stranger"})
    assert faults(invitation) == {"username": ["unavailable"]}

    assert ok(bobo.post(f"{path}/join"))["status"] == "active"
    assert (listed(bobo, club, "waiting"), listed(bobo, club, "active")) == ([], [match["id"]])
    assert stranger.every("/watch") == []


@pytest.mark.parametrize("club_id", ["", "no id", 7, True, []])
def test_a_malformed_club_is_named(ana, club_id):
    assert list(faults(ana.post("/matches", {"club": club_id}))) == ["club"]


def test_a_watching_member_sees_no_hand(ana, bobo, club, stranger):
    clubs.join(stranger, club)
    view = stranger.view(start(ana, bobo, club=club["id"]))
    assert (view["you"], view["game"]["hand"], view["join_code"]) == (None, None, None)


def test_a_block_hides_an_open_table_but_not_a_running_match(ana, bobo, club, stranger):
    clubs.join(stranger, club)
    running, waiting = start(ana, bobo, club=club["id"]), ana.create(club=club["id"])
    ok(ana.put("/me/blocks/stranger"), 204)
    assert listed(stranger, club) == [running["id"]]
    assert set(listed(bobo, club)) == {running["id"], waiting["id"]}


def test_leaving_frees_open_seats_and_spares_what_has_begun(ana, bobo, club):
    here = {"club": club["id"], "players": 3}
    running, hosted = start(ana, bobo, club=club["id"]), bobo.create(**here)
    joined, invited = ana.create(**here), ana.create(**here, invite=["бобо"])
    bobo.join(joined)
    ok(bobo.post(f"{club['path']}/leave"))
    assert ana.view(hosted)["status"] == "aborted"
    assert [ana.view(each)["seats"][1]["status"] for each in (joined, invited)] == ["open"] * 2
    ana.move(running)
    bobo.move(running)


@pytest.mark.parametrize("leaver", [None, "asker", "other"])
def test_a_rematch_stays_in_the_club_while_all_its_players_do(ana, bobo, club, leaver):
    match = start(ana, bobo, club=club["id"])
    ok(ana.post(f"/matches/{match['id']}/resign"))
    if leaver:
        ok({"asker": ana, "other": bobo}[leaver].post(f"{club['path']}/leave"))
    again = ok(ana.post(f"/matches/{match['id']}/rematch"))
    assert again["club"] == (None if leaver else club["id"])
    assert ok(bobo.post(f"/matches/{match['id']}/rematch"))["status"] == "active"


WAYS_OUT = {
    "leaves": lambda ana, watcher, path: watcher.post(f"{path}/leave"),
    "is removed": lambda ana, watcher, path: ana.delete(f"{path}/members/stranger"),
    "is barred": lambda ana, watcher, path: ana.put(f"{path}/bars/stranger"),
    "it closes": lambda ana, watcher, path: ana.delete(path),
}


@pytest.mark.parametrize("way", WAYS_OUT)
@pytest.mark.parametrize("is_idle", [True, False])
def test_a_watchers_stream_ends_with_their_membership(ana, bobo, club, stranger, way, is_idle):
    clubs.join(stranger, club)
    match, feed = start(ana, bobo, club=club["id"]), Feed()
    watching, playing = Tape(feed, stranger, match), Tape(feed, bobo, match)
    feed.step()
    ana.move(match)
    feed.step()
    assert (watching.told("move_played", "seat"), watching.ended) == ([0], False)

    assert WAYS_OUT[way](ana, stranger, club["path"]).status_code < 300
    feed.watchers_at = 0 if is_idle else float("inf")
    if not is_idle:
        bobo.move(match)
    feed.step()
    assert (watching.told("move_played", "seat"), watching.ended) == ([0], True)
    assert (playing.ended, feed.private_watchers) == (False, set())


def test_the_sweep_follows_up_a_departure_and_a_closing_that_a_crash_cut_short(ana, bobo, club):
    joined, hosted = ana.create(players=3, club=club["id"]), bobo.create(club=club["id"])
    bobo.join(joined)
    league = tournaments.organise(ana, ana, bobo, club=club["id"])

    def after(change):
        with roster.locked(club["id"]) as locked:
            change(locked)
        tasks.tend_tournaments()
        tournament = Tournament.objects.get(pk=league["id"])
        statuses = [Match.objects.get(pk=each["id"]).status for each in (joined, hosted)]
        return [*statuses, tournament.status]

    assert after(lambda _club: None) == ["waiting", "waiting", "open"]
    assert after(lambda it: roster.drop(it, bobo.user)) == ["waiting", "aborted", "open"]
    assert [seat["username"] for seat in ana.view(joined)["seats"]] == ["ana", None, None]
    assert [row["username"] for row in ana.every(f"{league['path']}/standings")] == ["ana"]
    assert after(roster.close) == ["aborted", "aborted", "cancelled"]
