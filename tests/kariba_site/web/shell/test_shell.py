from datetime import timedelta

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.db import OperationalError
from django.templatetags.static import static
from django.utils import timezone, translation

from accounts.auth import tickets
from accounts.lib.errors import Refusal
from accounts.services import password_change, profile
from games import selectors
from kariba_site.web.shell.install import OFFLINE_FILES
from tests.support.api import PASSWORD, ok, refusal, start


def ticket_of(browser):
    return ok(browser.post("/ticket"))["ticket"]


def failing_with(error):
    def fail(*_arguments):
        raise error

    return fail


def test_a_sessions_ticket_opens_streams_and_nothing_else(ana, browse, visitor):
    ticket = ticket_of(browse(ana))
    assert visitor.get(f"/me/stream?ticket={ticket}").status_code == 200
    assert refusal(visitor.get(f"/me?ticket={ticket}")) == (401, "not_authenticated")
    assert len(ana.every("/me/tokens")) == 1


def test_a_sessions_key_is_no_bearer_token(ana, browse, visitor):
    browser = browse(ana)
    digest = tickets.use(ticket_of(browser)).digest
    for guess in (digest, browser.session.session_key):
        assert visitor.get("/me", {"Authorization": f"Bearer {guess}"}).status_code == 401


def test_signing_out_ends_that_browsers_streams_alone(ana, browse):
    phone, laptop = browse(ana), browse(ana)
    ended, kept = tickets.use(ticket_of(phone)), tickets.use(ticket_of(laptop))
    assert tickets.use(ticket_of(phone)) == ended
    phone.post("/logout")
    assert set(tickets.streaming_tokens()) & {ended, kept} == {kept}


def test_a_new_password_ends_a_sessions_tickets(ana, browse):
    browser = browse(ana)
    ticket = ticket_of(browser)
    password_change.change_password(ana.user, PASSWORD, "another-hole-43")
    with pytest.raises(Refusal):
        tickets.use(ticket)
    assert browser.post("/ticket", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_the_tokens_of_lapsed_sessions_do_not_pile_up(ana, browse):
    old = tickets.use(ticket_of(browse(ana)))
    ana.user.tokens.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=91))
    ticket_of(browse(ana))
    assert not ana.user.tokens.filter(pk=old.pk).exists()


def test_waiting_turns_are_counted_in_the_title(ana, bobo, browse):
    start(ana, bobo)
    assert "<title>(1) " in browse(ana).get("/sanctions").text
    assert [ok(browse(each).get("/turns"))["waiting"] for each in (ana, bobo)] == [1, 0]


@pytest.mark.parametrize(("chosen", "shown"), [("", "bg"), ("en", "en")])
def test_the_language_is_the_users_or_else_the_browsers(ana, browse, chosen, shown):
    profile.update(ana.user, language=chosen)
    page = browse(ana).get("/sanctions", headers={"Accept-Language": "bg"})
    assert f'<html lang="{shown}"' in page.text
    assert translation.get_language() == "en"


def test_a_choice_of_language_follows_a_user_to_other_devices(ana, browse):
    answer = browse(ana).post("/language", {"language": "bg", "next": "/sanctions"})
    assert answer["Location"] == "/sanctions"
    assert browse(ana).get("/sanctions")["Content-Language"] == "bg"


def test_a_visitor_chooses_a_language_and_is_never_sent_to_another_site(browse):
    browser = browse()
    choice = {"language": "bg", "next": "//elsewhere.example"}
    assert browser.post("/language", choice)["Location"] == "/"
    browser.post("/language", {"language": "xx"})
    assert browser.get("/login")["Content-Language"] == "bg"


def test_a_page_runs_in_its_users_time_zone(ana, browse, monkeypatch):
    profile.update(ana.user, time_zone="Europe/Sofia")
    monkeypatch.setattr(selectors, "turns_waiting", lambda _: timezone.get_current_timezone_name())
    assert ok(browse(ana).get("/turns"))["waiting"] == "Europe/Sofia"
    assert timezone.get_current_timezone_name() == "UTC"


def assert_dressed(response, status, words):
    assert response.status_code == status
    assert words in response.text
    assert static("web/base.css") in response.text
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert "no-store" in response["Cache-Control"]


def test_a_refused_request_gets_a_page_that_says_why(browse, lower):
    assert_dressed(browse().get("/nowhere"), 404, "There is nothing here")
    browser = browse(enforce_csrf_checks=True)
    assert_dressed(browser.post("/language"), 403, "too old")
    browser.get("/login")
    assert_dressed(browser.post("/language", {"language": "x" * 70_000}), 400, "too much")
    lower(anonymous_requests=1)
    assert_dressed([browse().get("/login") for _ in range(60)][-1], 429, "Not so fast")


def test_our_own_mistake_gets_a_page_that_gives_nothing_away(ana, browse, monkeypatch):
    monkeypatch.setattr(selectors, "turns_waiting", failing_with(ValueError("a secret")))
    page = browse(ana, raise_request_exception=False).get("/sanctions")
    assert_dressed(page, 500, "We made a mistake")
    assert "a secret" not in page.text


def test_an_outage_gets_a_page_that_needs_no_database(
    ana, browse, monkeypatch, django_assert_num_queries
):
    browser = browse(ana, raise_request_exception=False)
    monkeypatch.setattr(SessionStore, "load", failing_with(OperationalError("gone")))
    with django_assert_num_queries(0):
        assert_dressed(browser.get("/sanctions"), 503, "cannot answer just now")


def test_the_app_names_only_files_that_exist(browse):
    icons = ok(browse().get("/manifest.webmanifest"))["icons"]
    urls = [*(icon["src"] for icon in icons), *map(static, OFFLINE_FILES)]
    assert {browse().get(url).status_code for url in urls} == {200}


def test_the_page_that_a_device_keeps_is_nobodys(ana, browse):
    page = browse(ana).get("/offline?language=bg").text
    assert '<html lang="bg"' in page
    assert "/users/ana" not in page
    assert "csrfmiddlewaretoken" not in page
