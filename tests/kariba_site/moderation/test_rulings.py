import uuid
from datetime import timedelta

import pytest

from games.ratings.models import Rating
from games.store.verify import verify
from kariba_site.moderation.models import AuditEntry
from tests.support.api import PASSWORD, ok, play_out, start
from tests.support.clock import deadline_of
from tests.support.notices import types


def rating_of(player):
    return ok(player.get(f"/users/{player.user.username}"))["rating"]


def test_an_extension_moves_the_deadline_and_the_clock_heeds_it(moderator, ana, bobo, clock):
    match = start(ana, bobo, turn_seconds=600)
    moderator.do("extend", match["id"], hours=2)
    clock.wait(hours=2)
    view = ana.view(match)
    assert (deadline_of(view) - deadline_of(match), view["turn"]) == (timedelta(hours=2), 1)
    assert verify(match["id"]) == []


@pytest.mark.parametrize("started", [False, True])
def test_an_abort_only_appends_and_keeps_the_moderators_words_out(moderator, ana, bobo, started):
    match = start(ana, bobo) if started else ana.create(invite=["бобо"])
    before = ana.events(match)
    moderator.do("abort", match["id"], sure="on", reason="ana asked")
    *earlier, last = ana.events(match)
    assert (earlier, last["type"], last["reason"]) == (before, "match_aborted", "moderator")
    assert (ana.view(match)["status"], verify(match["id"])) == ("aborted", [])


def test_annulling_reverses_ratings_once(moderator, ana, bobo):
    match = start(ana, bobo, rated=True, first_seat=None)
    before = rating_of(ana), rating_of(bobo)
    play_out(match, ana, bobo)
    assert rating_of(ana) != before[0]

    moderator.do("annul", match["id"], sure="on")
    assert "Only a finished" in moderator.objection("annul", match["id"], sure="on")
    assert (rating_of(ana), rating_of(bobo)) == before
    assert (ana.view(match)["status"], verify(match["id"])) == ("annulled", [])
    assert ok(ana.get("/users/ana"))["results"]["played"] == 0
    assert ok(ana.get(f"/matches/{match['id']}/record"))["no_result"] == "annulled"
    assert types(bobo).count("match_finished") == 2
    assert [each["id"] for each in ana.every("/matches?status=annulled")] == [match["id"]]


def test_a_match_can_be_annulled_after_its_cheat_has_gone(moderator, ana, bobo):
    match = start(ana, bobo, rated=True, first_seat=None)
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    ok(ana.post("/me/deletion", {"password": PASSWORD}), 204)
    moderator.do("annul", match["id"], sure="on")
    rating = Rating.objects.get()
    assert (rating.mu, rating.matches) == (pytest.approx(Rating().mu), 0)
    assert verify(match["id"]) == []


def test_a_ruling_that_does_not_fit_is_explained_and_leaves_no_trace(moderator, ana, bobo):
    active, over, waiting = start(ana, bobo), start(ana, bobo), ana.create()
    ok(ana.post(f"/matches/{over['id']}/resign"))
    for route, match, form in [
        ("annul", active, {}),
        ("abort", over, {}),
        ("extend", over, {}),
        ("extend", waiting, {}),
        ("extend", active, {"hours": 0}),
        ("abort", active, {"sure": ""}),
        ("abort", active, {"reason": ""}),
        ("abort", {"id": uuid.uuid4()}, {}),
    ]:
        assert moderator.objection(route, match["id"], **{"sure": "on", "hours": 1} | form)
    assert ana.view(active)["seq"] == active["seq"]
    assert not AuditEntry.objects.exists()
