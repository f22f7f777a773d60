"""`GET /matches` with several statuses and `expand=view`: a home screen in one request."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.models import Match
from games.store import log, position_cache
from tests.support.api import faults, ok, start

HOME = "/matches?status=active,waiting&expand=view"


@pytest.fixture
def three(ana, bobo):
    """One match that runs, one that waits and one that is over."""
    over = start(ana, bobo)
    ok(bobo.post(f"/matches/{over['id']}/resign"))
    return start(ana, bobo), ana.create(), over


@pytest.mark.parametrize(
    ("query", "statuses"),
    [
        ("status=active&status=waiting", ["active", "waiting"]),
        ("status=finished,active", ["active", "finished"]),
        ("status=finished,active&status=waiting&limit=1", ["active", "waiting", "finished"]),
        ("status=waiting&status=", ["waiting"]),
        ("status=", ["active", "waiting", "finished"]),
    ],
)
def test_every_status_counts_on_every_page(ana, three, query, statuses):
    assert [row["status"] for row in ana.every(f"/matches?{query}")] == statuses


@pytest.mark.parametrize("query", ["status=actve&status=active", "status=active,x", "expand=all"])
def test_an_unknown_value_is_refused(ana, query):
    assert faults(ana.get(f"/matches?{query}")) == {query.partition("=")[0]: ["invalid_choice"]}


@pytest.mark.parametrize("cached", [True, False])
def test_each_row_is_the_readers_own_view(ana, bobo, three, cached):
    ana.create(invite=[bobo.user.username])
    for reader in (ana, bobo):
        if not cached:
            position_cache.forget_all()
        rows = reader.every("/matches?expand=view")
        assert len(rows) >= 3
        assert rows == [reader.view(row) for row in rows]


@pytest.mark.usefixtures("no_rate_limits")
def test_the_queries_do_not_grow_with_the_matches_even_if_no_position_is_cached(ana, bobo):
    costs = set()
    for count in range(1, 5):
        start(ana, bobo)
        position_cache.forget_all()
        with CaptureQueriesContext(connection) as captured:
            assert len(ana.every(HOME)) == count
        costs.add(len(captured))
    assert costs == {5}  # the token, the page, its seats, the seats with their matches, the events


@pytest.mark.parametrize("is_true", [True, False])
def test_a_cached_position_that_is_behind_is_checked_and_brought_up_to_date(ana, bobo, is_true):
    match, other = start(ana, bobo), start(ana, bobo)
    before = log.load(match["id"])
    ana.move(match)
    expected = ana.view(match)
    position_cache.remember(before.match, (before if is_true else log.load(other["id"])).position)

    assert expected in ana.every(HOME)


def test_a_damaged_match_keeps_its_short_row_and_spoils_no_other(ana, bobo):
    sound, damaged = start(ana, bobo), start(ana, bobo)
    Match.objects.filter(pk=damaged["id"]).update(seq=99)  # its log lacks events

    for _ in range(2):  # found damaged, and then known to be
        rows = {row["id"]: "legal_moves" in row for row in ana.every(HOME)}
        assert rows == {sound["id"]: True, damaged["id"]: False}


def test_a_match_that_one_has_left_tells_nothing_later(ana, bobo, sign_up):
    match = ana.create(invite=[bobo.user.username])
    ok(bobo.post(f"/matches/{match['id']}/leave"))
    sign_up("vera").join(match)

    (row,) = bobo.every("/matches?expand=view&updated_since=2000-01-01T00:00:00Z")

    assert (row["you"], row["seats"], "game" in row) == (None, [], False)
