from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from games import wording
from games.models import Match
from games.services import rulings
from games.store import log
from games.store.verify import verify
from tests.support.api import ok, play_out, start

ANA = {"bot": None, "username": "ana"}


def test_a_bot_is_named_by_its_level_and_numbered_only_among_its_like():
    view = {"seats": [ANA, {"bot": "hard"}, {"bot": "easy"}, {"bot": "hard"}]}
    names = [wording.name_of(view, seat) for seat in range(4)]
    assert names == ["ana", "Hard bot 1", "Easy bot", "Hard bot 2"]


def test_a_move_says_which_cards_came_from_the_open_row():
    move = {"type": "move_played", "seat": 0, "animal": 3, "count": 3, "from_open": 2}
    told = wording.event({"you": 0, "seats": [ANA]}, move | {"auto": False, "captured": None})
    assert told == "You played 3 zebras (2 from the open row)."


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("outage", "The site's clock was corrected, so the deadline is 1 day 1 hour sooner."),
        ("vacation", "The vacation of ana ended early, so the deadline is 1 day 1 hour sooner."),
    ],
)
def test_time_that_is_taken_back_is_not_told_as_added(reason, words):
    event = {"type": "deadline_moved", "reason": reason, "seconds": -90061, "seat": 0}
    assert wording.event({"you": None, "seats": [ANA]}, event) == words


@pytest.mark.parametrize(
    ("seconds", "words"), [(0, "0 seconds"), (61, "1 minute 1 second"), (172805, "2 days")]
)
def test_a_length_of_time_has_at_most_two_units(seconds, words):
    assert wording.duration(seconds) == words


def test_a_lists_row_says_when_and_why_a_match_ended_whatever_follows(clock, ana, bobo):
    match = start(ana, bobo)
    assert (match["finished_at"], wording.ending(match)) == (None, None)
    clock.skip(hours=1)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    clock.skip(days=1)
    ok(bobo.patch("/me", {"username": "boris"}))
    [row] = ana.every("/matches")
    assert (wording.verdict(row), wording.ending(row)) == ("You win!", "boris resigned.")
    with log.locked(match["id"]) as table:
        rulings.annul(table)
    [row] = ana.every("/matches")
    assert wording.ending(row) == "A moderator annulled the result."
    assert row["finished_at"] == ana.view(match)["finished_at"] == "2027-01-07T13:00:00.000000Z"


def test_older_matches_get_their_endings_from_their_logs(ana, bobo, stranger):
    ok(bobo.post(f"/matches/{start(ana, bobo)['id']}/resign"))
    ok(ana.post(f"/matches/{ana.create()['id']}/leave"))
    three = start(ana, bobo, stranger)
    ok(stranger.post(f"/matches/{three['id']}/resign"))
    play_out(three, ana, bobo)
    Match.objects.update(finished_at=None, ending=None, ended_by=None)
    assert "the match has ending None, but the log gives 'played_out'" in verify(three["id"])
    migration = import_module("games.migrations.0009_endings_from_logs")
    migration.fill(apps, SimpleNamespace(connection=connection))
    assert [verify(match.id) for match in Match.objects.all()] == [[]] * 3
