"""A club's standings equal a plain recount, whatever becomes of its players."""

import random
from urllib.parse import quote
from uuid import UUID

import pytest
from django.core.cache import cache

from games.clubs import services, standings
from games.engine import standings as recount
from games.models import Match
from games.services import rulings
from games.store import log
from kariba_site.users import erasure
from tests.support import clubs
from tests.support.api import faults, ok, start
from tests.support.queries import statements


def by_player(rows):
    return {row.player: row for row in rows}


def rows_of(player, club, query=""):
    return player.every(f"{club['path']}/standings{query}")


def figures(rows):
    names = ("rank", "points", "played", "opponents_points", "cards")
    return [tuple(row[name] for name in names) for row in rows]


def beat(winner, loser, club):
    match = start(winner, loser, club=club["id"])
    ok(loser.post(f"/matches/{match['id']}/resign"))
    return match


@pytest.mark.parametrize(("seed", "count"), [(1, 4), (2, 20), (3, 80)])
def test_they_equal_the_recount_for_all_time_and_since(ana, club, seed, count):
    rng, users = random.Random(seed), clubs.crowd(club["id"], 8)
    past = clubs.history(club["id"], users, count, rng)
    clubs.history(clubs.found(ana)["id"], users, 5, rng)
    club_id = ana.user.memberships.get(club=club["id"]).club_id
    for since, counted in ((None, past), (past[count // 2][0], past[count // 2 :])):
        rows = standings.table(club_id, since)
        assert by_player(rows) == by_player(recount.table(places for _, places in counted))
        assert [row.rank for row in rows] == sorted(row.rank for row in rows)


def test_kept_totals_follow_a_new_result_an_annulment_and_an_erasure(ana, bobo, club, monkeypatch):
    club_id, read, seats = UUID(club["id"]), [], standings._seats
    monkeypatch.setattr(standings, "WORTH_KEEPING", 5)
    monkeypatch.setattr(standings, "_seats", lambda *args: read.extend(it := seats(*args)) or it)

    def matches_read():
        afresh = standings.table(club_id, standings.EVER)
        read.clear()
        assert standings.table(club_id) == afresh
        return len(read)

    users = [ana.user, bobo.user, *clubs.crowd(club_id, 3)]
    clubs.history(club_id, users, 12, random.Random(1))
    assert (matches_read(), matches_read()) == (12, 0)
    beat(ana, bobo, club)
    assert matches_read() == 1
    oldest = Match.objects.order_by("finished_at").first()
    Match.objects.filter(pk=oldest.pk).update(status="aborted")  # as an annulment does
    assert (matches_read(), matches_read()) == (12, 1)
    kept = cache.get(key := standings._key(club_id))
    erasure.erase(bobo.user)
    assert cache.get(key) is None
    cache.set(key, kept)  # as a reader would who began before the erasure
    assert (matches_read(), matches_read()) == (12, 1)


def test_only_its_finished_matches_count_and_they_are_paged(ana, bobo, club):
    first, annulled = beat(bobo, ana, club), beat(ana, bobo, club)
    start(ana, bobo, club=club["id"])
    ok(bobo.post(f"/matches/{start(ana, bobo)['id']}/resign"))
    with log.locked(annulled["id"]) as table:
        rulings.annul(table)
    rows = rows_of(ana, club, "?limit=1")
    assert [row["username"] for row in rows] == ["бобо", "ana"]
    assert figures(rows) == [(1, 1, 1, 0, 0), (2, 0, 1, 1, 0)]
    ended = quote(ana.view(first)["finished_at"])
    assert rows_of(ana, club, f"?since={ended}") == rows
    assert rows_of(ana, club, "?since=2999-01-01T00:00:00Z") == []
    for name in ("since", "cursor"):
        assert list(faults(ana.get(f"{club['path']}/standings?{name}=soon"))) == [name]


def test_an_erasure_leaves_every_figure_as_it_was(ana, bobo, club, stranger):
    users = [ana.user, bobo.user, stranger.user, *clubs.crowd(club["id"], 2)]
    clubs.history(club["id"], users, 12, random.Random(1))
    before = rows_of(ana, club)
    for player in (bobo, stranger):
        erasure.erase(player.user)
    after = rows_of(ana, club)
    assert figures(after) == figures(before)
    gone = {row["username"] for row in before} - {row["username"] for row in after}
    assert gone == {"stranger", "бобо"}


def test_a_child_who_has_left_is_not_named_to_the_public(ana, bobo, club, child, stranger):
    services.admit_child(ana.user, child.user, club["id"])
    beat(child, bobo, club)
    assert [row["username"] for row in rows_of(bobo, club)] == ["little", "бобо"]
    services.withdraw_child(ana.user, child.user, club["id"])
    ok(ana.patch(club["path"], {"visibility": "public"}))
    shown = [(row["user_id"], row["username"]) for row in rows_of(stranger, club)]
    assert shown == [(None, None), (str(bobo.user.id), "бобо")]


@pytest.mark.usefixtures("no_rate_limits")
def test_a_large_club_costs_as_many_queries_as_a_small_one(ana):
    def cost(members, matches):
        club = clubs.found(ana)
        clubs.history(club["id"], clubs.crowd(club["id"], members), matches, random.Random(1))
        with statements() as seen:
            for part in ("", "/members", "/matches", "/matches?status=finished", "/standings"):
                ok(ana.get(club["path"] + part))
        return len(seen)

    assert cost(4, 2) == cost(60, 80)
