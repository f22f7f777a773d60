"""Rows stored with payload version 1, and what clients were told then. Never regenerate them."""

import json
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from games.engine import payloads
from games.engine.record_check import check
from games.engine.record_reader import read
from games.models import Event, Game, Match, Seat
from games.store.verify import verify
from tests.support.api import ok, play_out_by_api
from tests.support.clock import deadline_of

FROZEN = Path(__file__).parent / "frozen"


@pytest.fixture
def restore(ana, bobo):
    def restore(name):
        frozen = json.loads((FROZEN / f"{name}.json").read_text(encoding="utf-8"))
        match = Match.objects.create(**frozen["match"])
        for row in frozen["seats"]:
            user = None if row["status"] == "open" else (ana, bobo)[row["number"]].user
            Seat.objects.create(match=match, user=user, **row)
        Game.objects.bulk_create(Game(match=match, **row) for row in frozen["games"])
        Event.objects.bulk_create(Event(match=match, **row) for row in frozen["events"])
        verify(match.id, repair=True)  # the index has gained columns since
        return frozen

    return restore


def assert_still_says(now, then):
    """Answers may gain fields, but may not lose or change any."""
    if isinstance(then, dict):
        for name in then:
            assert_still_says(now[name], then[name])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_still_says(*pair)
    else:
        assert now == then


def test_every_payload_version_has_a_frozen_log():
    for version in range(1, payloads.VERSION + 1):
        assert (FROZEN / f"v{version}-finished.json").exists()


@pytest.mark.parametrize("name", sorted(file.stem for file in FROZEN.glob("*.json")))
def test_an_old_match_reads_as_it_did(restore, ana, name):
    frozen = restore(name)
    match = frozen["match"]
    assert verify(match["id"]) == []
    for route, then in frozen["answers"].items():
        assert_still_says(ok(ana.get(f"/matches/{match['id']}{route}")), then)


def test_an_old_match_keeps_its_deadline_and_its_plain_clock(restore, ana, bobo):
    frozen = restore("v1-unfinished")
    match, due = frozen["match"], datetime.fromisoformat(frozen["events"][-1]["deadline"])
    view = ana.view(match)
    assert deadline_of(view) == due
    assert (view["settings"]["reserve_seconds"], view["settings"]["pauses"]) == (0, [])
    giver = (bobo, ana)[view["to_move"]]
    view = ok(giver.post(f"/matches/{match['id']}/more-time", {"seconds": 60}))
    assert deadline_of(view) == due + timedelta(seconds=60)


def test_an_old_match_can_be_played_to_its_end(restore, ana, bobo):
    match = restore("v1-unfinished")["match"]
    view = play_out_by_api(match, ana, bobo)
    result = check(read(ana.get(f"/matches/{match['id']}/record").content.decode()))
    assert (view["status"], len(result.scores)) == ("finished", 2)
    assert list(result.totals) == [seat["total"] for seat in view["seats"]]
    assert verify(match["id"]) == []
