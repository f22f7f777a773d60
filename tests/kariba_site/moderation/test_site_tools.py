import re

from django.utils import timezone

from accounts.models import Letter
from games.notifications.models import Delivery
from kariba_site.moderation import site_tools
from tests.support import notices
from tests.support.api import PASSWORD, ok, refusal, start
from tests.support.oauth import App, holder_of


def test_the_notice_is_in_the_servers_facts_until_it_is_cleared(moderator, visitor):
    assert ok(visitor.get("/server"))["notice"] is None
    for text in ("Down at noon.", "Down at <one>.", ""):
        moderator.do("set_notice", text=text)
        assert ok(visitor.get("/server"))["notice"] == (text or None)


def test_a_code_admits_as_many_as_it_was_issued_for(moderator, visitor, settings):
    settings.REGISTRATION = "invite"
    moderator.do("issue_code", uses=1, days=1)
    code = re.match(r"The code is (\S+)\. ", moderator.said[0].message)[1]
    body = {"password": PASSWORD, "code": code}
    ok(visitor.post("/auth/register", body | {"username": "first"}), 201)
    assert visitor.post("/auth/register", body | {"username": "second"}).status_code in (400, 403)
    assert code not in moderator.page("audit_csv").text


def test_a_failed_delivery_is_sent_again_under_its_id(moderator, ana, clock, monkeypatch):
    post = notices.Post(monkeypatch)
    notices.verify(ana)
    moderator.give(ana, "warning")
    notices.deliver_after(clock, seconds=1)
    Delivery.objects.update(status="failed", attempts=9, due_at=None)
    delivery = Delivery.objects.get()
    assert site_tools.health()["failed"] == 1

    moderator.do("retry", delivery.id)
    assert "no longer" in moderator.objection("retry", delivery.id)
    assert (site_tools.health()["failed"], site_tools.health()["waiting"]) == (0, 1)
    notices.deliver_after(clock, seconds=1)
    assert [each.id for each in post.attempts] == [delivery.id] * 2
    assert Delivery.objects.get().status == "sent"


def test_a_failed_letter_can_be_retried_too(moderator, ana, clock):
    letter = Letter.objects.create(user=ana.user, address="a@example.org", status="failed")
    moderator.do("retry", letter.id)
    letter.refresh_from_db()
    assert (letter.status, letter.due_at) == ("waiting", timezone.now())


def test_health_shows_a_stopped_sweep_and_the_turns_it_missed(clock, ana, bobo):
    start(ana, bobo, turn_seconds=600)
    assert (site_tools.health()["is_sweeping"], site_tools.health()["overdue"]) == (True, 0)
    clock.skip(up=("web",), hours=1)
    assert (site_tools.health()["is_sweeping"], site_tools.health()["overdue"]) == (False, 1)


def test_an_app_that_is_off_has_no_tokens_and_gets_none(moderator, ana, bobo):
    app = App(bobo)
    tokens = app.sign_in(ana)
    moderator.do("switch", app.id)
    assert refusal(holder_of(tokens).get("/matches"))[0] == 401
    assert app.refresh(tokens).status_code in (400, 401)
    assert "code=" not in app.ask(ana).get("Location", "")

    moderator.do("switch", app.id, on="on")
    ok(holder_of(app.sign_in(ana)).get("/matches"))
