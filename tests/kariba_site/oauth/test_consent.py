"""The consent page, the way to it, and what several consents come to."""

import html
import re
from urllib.parse import quote

import pytest
from django.test import Client

from tests.support.api import PASSWORD, ok
from tests.support.family import child_of
from tests.support.forms import browser_of, form_on
from tests.support.oauth import App, SelfRegisteredApp, holder_of, sent_back

OPENER = "Cross-Origin-Opener-Policy"


@pytest.fixture
def app(db):
    return SelfRegisteredApp()


def ticked(page):
    return set(re.findall(r'name="scopes" value="(\w+)"[^>]* checked', page.text))


def log_in(browser, url, username):
    fields = form_on(browser.get(url), "/login") | {"username": username, "password": PASSWORD}
    return browser.post(url, fields, follow=True)


def test_an_app_that_registered_itself_comes_with_a_warning_and_without_account(app, ana, bobo):
    unvouched, owned = (each.ask(ana, scope="read account") for each in (app, App(bobo)))
    assert "Nobody has vouched" in unvouched.text
    assert "Nobody has vouched" not in owned.text
    assert (ticked(unvouched), ticked(owned)) == ({"read"}, {"read", "account"})
    assert app.sign_in(ana, "read account")["scope"] == "read account"  # if they tick it


def test_scopes_that_libraries_add_by_habit_are_left_out(app, ana):
    asked = "openid profile email offline_access read"
    assert ticked(app.ask(ana, scope=asked)) == {"openid", "read"}
    assert ticked(app.ask(ana, scope="profile")) == {"read"}
    tokens = app.sign_in(ana, asked, form={"scopes": ["openid", "read"]})
    assert tokens["scope"] == ok(app.refresh(tokens, scope=asked))["scope"] == "openid read"


def test_the_page_can_switch_account(app, ana, bobo):
    link = re.search(r'href="([^"]+)">Use another account', app.ask(ana).text)[1]
    page = log_in(app.browser, html.unescape(link), "бобо")
    assert "signed in as <bdi>бобо" in page.text
    fields = form_on(page, "/oauth/authorize") | {"action": "grant", "scopes": ["read"]}
    tokens = ok(app.exchange(sent_back(app.browser.post(app.url(), fields))["code"]))
    assert ok(holder_of(tokens).get("/me"))["username"] == "бобо"


@pytest.mark.parametrize("prompt", ["consent", "login"])
def test_a_child_is_refused_and_can_hand_over_to_its_guardian(app, ana, prompt):
    page = app.ask(child_of(ana), prompt=prompt)
    assert (page.status_code, 'name="scopes"' in page.text) == (403, False)
    link = re.search(r'href="([^"]+)">Use another account', page.text)[1]
    page = log_in(app.browser, html.unescape(link), "ana")
    assert "signed in as <bdi>ana" in page.text
    assert 'name="scopes"' in page.text


@pytest.mark.parametrize("language", ["en", "bg"])
def test_scopes_stand_in_one_order(app, ana, language):
    page = app.ask(ana, scope="account notify play read", ui_locales=language)
    listed = re.findall(r'name="scopes" value="(\w+)"', page.text)
    assert listed == ["read", "play", "notify", "account"]


def test_a_refused_scope_names_those_allowed(ana):
    sent = sent_back(SelfRegisteredApp(scope="read play").ask(ana, scope="write"))
    assert sent["error"] == "invalid_scope"
    assert sent["error_description"] == "This app may ask for: read play."


@pytest.mark.parametrize("signed_in", [True, False])
def test_prompt_login_asks_for_the_password_once(app, ana, signed_in):
    browser = browser_of(ana if signed_in else None)
    to_login = browser.get(app.url(prompt="login consent"))["Location"]
    assert to_login.startswith("/login?next=")
    assert browser.get(app.url())["Location"].startswith("/login")  # there is no way round it
    assert "Let <bdi>Pocket" in log_in(browser, to_login, "ana").text


@pytest.mark.parametrize(
    ("asked", "shown"), [("bg", "bg"), ("fr BG-bg en", "bg"), ("en bg", "en"), ("fr", "en")]
)
def test_ui_locales_chooses_the_language_all_the_way(app, ana, asked, shown):
    browser = browser_of()
    to_login = browser.get(app.url(ui_locales=asked))["Location"]
    pages = [browser.get(to_login.replace("login", each, 1)) for each in ("login", "signup")]
    for page in [*pages, log_in(browser, to_login, "ana")]:
        assert f'<html lang="{shown}">' in page.text
    assert '<html lang="en">' in browser.get("/").text


def test_the_persons_own_choice_of_language_comes_after_the_apps(app):
    browser = browser_of()
    page = browser.get(app.url(ui_locales="bg"), follow=True)
    page = browser.post("/language", form_on(page, "/language") | {"language": "en"}, follow=True)
    assert '<html lang="en">' in page.text
    assert app.id in form_on(page, "/login")["next"]


def test_only_pages_on_the_way_to_consent_keep_their_opener(app, ana):
    onward = f"?next={quote(app.url(), safe='')}"
    on_the_way = [app.url(), app.url(client_id="unknown"), "/terms", "/privacy"]
    on_the_way += [path + onward for path in ("/login", "/signup", "/forgot-password")]
    for browser in (Client(), browser_of(ana)):
        assert {browser.get(url)[OPENER] for url in on_the_way} == {"unsafe-none"}
        others = ["/", "/login", "/settings", "/login?next=http://[", f"/settings{onward}"]
        assert {browser.get(url)[OPENER] for url in others} == {"same-origin"}
    assert app.consent(ana)[OPENER] == "unsafe-none"


def test_two_consents_to_one_app_are_one_entry_and_end_together(app, ana, bobo):
    other = SelfRegisteredApp(client_name="Another")
    phone, kept, theirs = app.sign_in(ana, "read"), other.sign_in(ana), app.sign_in(bobo)
    [first] = [each for each in ana.every("/me/grants") if each["app_id"] == app.id]
    tablet, unused = app.sign_in(ana, "notify play"), sent_back(app.consent(ana))["code"]

    another, entry = ana.every("/me/grants?limit=1")
    assert (another["app_name"], entry["id"]) == ("Another", first["id"])
    assert entry["scopes"] == ["read", "play", "notify"]
    assert entry["used_at"] > first["used_at"]
    assert browser_of(ana).get("/settings/apps").text.count("<bdi>Pocket") == 1

    ok(ana.delete(f"/me/grants/{entry['id']}"), 204)
    assert ana.every("/me/grants") == [another]
    for answer in (app.refresh(phone), app.refresh(tablet), app.exchange(unused)):
        assert ok(answer, 400)["error"] == "invalid_grant"
    ok(other.refresh(kept))
    ok(app.refresh(theirs))


def test_an_app_that_signs_out_on_one_device_stays_in_on_another(app, ana):
    phone, tablet = app.sign_in(ana), app.sign_in(ana)
    ok(app.call("revoke", token=phone["refresh_token"]))
    ok(holder_of(tablet).get("/me"))
    assert len(ana.every("/me/grants")) == 1
