"""A match whose log holds something that only a newer release knows."""

import pytest
from django.test import Client
from django.utils import timezone

from games import selectors
from games.engine.errors import BrokenLog
from games.models import Event, Match
from games.notifications.models import Delivery
from games.store import position_cache
from kariba_site.api.problems import as_refusal
from tests.games.store.test_verify import event, rewrite, stored, verify
from tests.support.api import refusal, start
from tests.support.notices import Post, deliver_after
from tests.support.notices import verify as confirm_address


def settings_with(**more):
    rewrite(1, settings=event(1).get().payload["settings"] | more)


NEWER = {
    "a setting": lambda: settings_with(handicap=2),
    "a variant": lambda: settings_with(variant="night"),
    "a field": lambda: rewrite(3, colour="red"),
    "an event type": lambda: event(3).update(type="dance"),
    "a payload version": lambda: event(3).update(version=99),
    "a rules version": lambda: rewrite(4, rules_version=99),
}


@pytest.mark.parametrize("news", NEWER)
def test_everything_asks_for_the_newer_release_and_changes_nothing(clock, ana, bobo, news, caplog):
    url = f"/matches/{start(ana, bobo, turn_seconds=120)['id']}"
    NEWER[news]()
    position_cache.forget_all()
    before, browser = stored(), Client()
    browser.force_login(ana.user)
    for response in (ana.get(url), ana.get(f"{url}/events"), ana.post(f"{url}/resign")):
        assert refusal(response) == (503, "unavailable")
        assert "newer release" in response.json()["detail"]
    for page in (browser.get(url), browser.get(f"{url}/replay")):
        assert (page.status_code, "newer release" in page.text) == (503, True)
    status, out = verify("--repair")
    assert (status, "newer release" in out, "0 broken" in out) == (1, True, True)

    caplog.clear()
    clock.wait(minutes=3)
    assert "newer release" in caplog.text
    assert not selectors.due_match_ids(timezone.now()), "it would hold up the other matches"
    assert stored() == before


@pytest.mark.parametrize("news", NEWER)
def test_its_mail_waits_for_that_release(clock, ana, bobo, news, monkeypatch):
    confirm_address(ana)
    post = Post(monkeypatch)
    start(ana, bobo)
    before = list(Event.objects.values("id", "type", "version", "payload"))
    NEWER[news]()
    position_cache.forget_all()
    deliver_after(clock, seconds=600)
    assert set(Delivery.objects.values_list("status", "attempts")) == {("waiting", 0)}
    for row in before:
        Event.objects.filter(pk=row["id"]).update(**row)
    deliver_after(clock, seconds=601)
    assert "your_turn" in post.types("email")


def test_putting_an_error_into_words_writes_nothing(ana, django_assert_num_queries):
    ana.create()
    error = BrokenLog("an event is missing")
    error.match_id = Match.objects.get().id
    with django_assert_num_queries(0):
        assert as_refusal(error).code == "unavailable"
