"""Follows every link, among players who write markup wherever they can."""

import re
from html import unescape
from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from accounts.models import User
from tests.support.api import ok, play_out, start
from tests.support.chat import chat_of
from tests.support.oauth import App

MARKUP = "\"'><xss>"
INLINE = re.compile(
    r"<style|<[^<>]+\s(?:style|on[a-z]+|hx-on[\w:-]*)=|<script(?![^>]*(?:src=|application/json))"
)
NOT_PAGES = ("/static/", "/api/", "/admin", "//")


@pytest.fixture
def starts(ana, bobo, stranger):
    """Addresses that no page links to."""
    finished, active = start(ana, bobo, visibility="public"), start(ana, bobo)
    play_out(finished, ana, bobo)
    ana.move(active)
    ok(bobo.post(chat_of(active), {"text": MARKUP}), 201)
    ana.create()
    waiting = bobo.create(visibility="public")
    ok(ana.post("/me/tokens", {"name": MARKUP, "scopes": ["read"]}), 201)
    App(ana, name=MARKUP)
    app = App(stranger, name=MARKUP)
    app.sign_in(ana)
    User.objects.filter(pk=stranger.user.pk).update(username=MARKUP)  # no rule lets this name in
    return ["/", app.url(), f"/join/{waiting['join_code']}", f"/login?next=/rules?{MARKUP}"]


def crawl(browser, starts, most_of_a_kind=4):
    waiting, seen, kinds = list(starts), set(starts), []
    while waiting:
        kind = resolve(urlsplit(url := waiting.pop(0)).path).route
        if kinds.count(kind) >= most_of_a_kind:
            continue
        kinds.append(kind)
        page = browser.get(url, follow=True)
        assert page.status_code == 200, url
        if page["Content-Type"].startswith("text/html"):
            yield url, page
            links = map(unescape, re.findall(r'(?:href|hx-get)="(/[^"#]*)', page.text))
            fresh = sorted({each for each in links if not each.startswith(NOT_PAGES)} - seen)
            waiting += fresh
            seen.update(fresh)


def targets_of_forms(url, page):
    for form in re.findall(r'<form[^>]*method="post".*?</form>', page.text, re.DOTALL):
        assert "csrfmiddlewaretoken" in form, url
        action = re.match(r'<form[^>]* action="(/[^"#]*)', form)
        yield unescape(action[1]) if action else url


@pytest.mark.parametrize(("signed_in", "at_least"), [(True, 25), (False, 6)])
def test_every_page_is_guarded_and_keeps_users_text_as_text(
    ana, browse, starts, signed_in, at_least
):
    browser = browse(ana if signed_in else None, enforce_csrf_checks=True)
    pages, targets = dict(crawl(browser, starts)), set()
    assert len(pages) >= at_least
    assert any("&lt;xss&gt;" in page.text or "%3Cxss" in page.text for page in pages.values())
    for url, page in pages.items():
        assert "<xss" not in page.text, url
        assert not INLINE.findall(page.text), url
        assert "default-src 'self'" in page["Content-Security-Policy"], url
        assert "unsafe" not in page["Content-Security-Policy"], url
        assert "no-store" in page["Cache-Control"], url
        assert page["Referrer-Policy"] == "same-origin", url
        targets.update(targets_of_forms(url, page))
    assert "/language" in targets
    assert {url for url in targets if browser.post(url).status_code != 403} == set()
