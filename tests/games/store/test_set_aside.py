"""A match whose log does not replay."""

from datetime import datetime, timedelta

import pytest
from django.test import Client

from accounts.models import User
from games.chat.models import Message
from games.models import Event, Match
from games.store import position_cache
from kariba_site.users import erasure
from tests.support.api import ok, refusal, start
from tests.support.staff import Staff

DAMAGE = {
    "is damaged": lambda events: events.filter(seq=2).update(payload=[]),
    "an event is missing": lambda events: events.filter(seq=2).delete(),
    "it ends at event": lambda events: events.filter(seq=events.count()).delete(),
}


def damage(match, fault="is damaged"):
    DAMAGE[fault](Event.objects.filter(match=match["id"]))
    position_cache.forget_all()


def meet(player, match):
    assert refusal(player.get(f"/matches/{match['id']}")) == (503, "unavailable")


@pytest.mark.parametrize("fault", DAMAGE)
def test_a_request_sets_it_aside_and_the_panel_tells_why(ana, bobo, fault, settings):
    settings.STAFF_MFA = False
    damage(match := start(ana, bobo), fault)
    meet(ana, match)
    front = Staff.hired("mod").page("index").text
    assert match["id"] in front
    assert fault in front


def test_it_comes_back_after_repair_with_the_time_that_was_lost(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=120, on_timeout="forfeit")
    events = Event.objects.filter(match=match["id"], seq=2)
    payload = events.get().payload
    damage(match)
    meet(ana, match)
    clock.wait(minutes=5)
    meet(ana, match)

    events.update(payload=payload)
    clock.wait(minutes=1)
    view = ana.view(match)
    given = datetime.fromisoformat(view["deadline"]) - datetime.fromisoformat(match["deadline"])
    assert timedelta(minutes=5) < given <= timedelta(minutes=6, seconds=1)
    assert ana.move(match)["turn"] == 2
    assert Match.objects.get().fault == ""


@pytest.mark.parametrize("met", [False, True])
def test_it_harms_no_list_page_export_block_or_erasure(clock, ana, bobo, met):
    bad, good = start(ana, bobo), start(ana, bobo)
    ok(ana.post(f"/matches/{bad['id']}/messages", {"text": "hello"}), 201)
    clock.wait(seconds=5)
    damage(bad)
    if met:
        meet(ana, bad)
    browser = Client()
    browser.force_login(ana.user)
    assert {browser.get(path).status_code for path in ("/", "/inbox", "/lobby")} == {200}
    assert len(ana.every("/matches")) == 2
    ok(ana.get("/me/notifications"))
    exported = ok(ana.get("/me/export"))["matches"]
    aside = {str(each["id"]): "set_aside" in each for each in exported}
    assert aside == {bad["id"]: True, good["id"]: False}

    ok(bobo.put("/me/blocks/ana"), 204)
    erasure.erase(ana.user)
    assert not User.objects.filter(username="ana").exists()
    assert Message.objects.get().text == ""


def test_someone_who_looks_for_a_match_is_not_sent_to_it(ana, bobo):
    damage(bad := ana.create(visibility="public"))
    assert bobo.post("/matches/find", {}).json()["id"] != bad["id"]
    assert bad["id"] not in [each["id"] for each in bobo.every("/lobby")]
