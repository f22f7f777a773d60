import re

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.auth import mfa
from accounts.models import User
from kariba_site.moderation import staff
from tests.support.api import PASSWORD
from tests.support.belongings import second_factor
from tests.support.second_factor import App

SETUP = "/settings/second-factor"


@pytest.fixture
def warden(sign_up, settings):
    settings.STAFF_MFA = True
    player = sign_up("warden")
    User.objects.filter(pk=player.user.pk).update(is_staff=True)
    player.user.groups.add(Group.objects.get(name="Moderators"))
    return player


def signed_in(name, code=""):
    browser = Client()
    answer = browser.post("/login", {"username": name, "password": PASSWORD, "code": code})
    assert answer.status_code == 302, answer.text
    return browser


def lands_on(browser, path="/admin/"):
    answer = browser.get(path, follow=True)
    return answer.request["PATH_INFO"] if answer.status_code == 200 else answer.status_code


def key_on(page):
    return re.search(r"<code>(\w+)</code>", page.text)[1]


def test_a_visitor_is_asked_to_sign_in_and_a_player_is_refused(ana):
    assert lands_on(Client()) == "/login"
    assert lands_on(signed_in("ana")) == 403


def test_an_api_token_does_not_open_the_panel(warden, settings):
    settings.STAFF_MFA = False
    assert lands_on(Client(headers={"Authorization": f"Bearer {warden.token}"})) == "/login"


def test_staff_are_led_to_set_up_a_second_factor_and_then_to_where_they_were_going(warden):
    browser = signed_in("warden")
    page = browser.get("/admin/people/", follow=True)
    assert page.request["PATH_INFO"] == SETUP

    form = {"code": App(key_on(page)).code(), "password": PASSWORD}
    assert 'href="/admin/people/"' in browser.post(page.redirect_chain[-1][0], form).text
    assert lands_on(browser) == "/admin/"


@pytest.mark.parametrize("mistake", [{"code": "no"}, {"password": "not this"}, {"code": "\0"}])
def test_a_mistake_in_the_setup_keeps_the_key_and_the_panel_shut(warden, mistake):
    browser = signed_in("warden")
    key = key_on(browser.get(SETUP))
    again = browser.post(SETUP, {"code": App(key).code(), "password": PASSWORD, **mistake})
    assert "errorlist" in again.text
    assert key_on(again) == key
    assert lands_on(browser) == SETUP


def test_nothing_can_be_done_before_the_second_factor(warden, ana):
    form = {"kind": "ban", "reason": "why not"}
    answer = signed_in("warden").post(f"/admin/people/{ana.user.id}/sanction/", form)
    assert answer["Location"].startswith("/admin/login/")
    assert not ana.user.sanctions.exists()


def test_a_session_older_than_the_second_factor_must_sign_in_again(warden):
    older = signed_in("warden")
    codes = second_factor(warden)
    older.get(SETUP)
    assert lands_on(older) == "/login"
    assert lands_on(signed_in("warden", codes[0])) == "/admin/"


def test_turning_the_second_factor_off_shuts_the_panel(warden):
    browser = signed_in("warden", second_factor(warden)[0])
    mfa.turn_off(warden.user)
    assert lands_on(browser) == SETUP


def test_an_operator_can_waive_the_second_factor(warden, settings):
    settings.STAFF_MFA = False
    assert lands_on(signed_in("warden")) == "/admin/"


def test_the_moderators_group_is_ready_and_holds_only_the_panel(warden):
    assert warden.user.get_all_permissions() == {staff.PERMISSION}


@pytest.mark.parametrize(
    "dismiss", [lambda user: user.groups.clear(), lambda _: User.objects.update(is_staff=False)]
)
def test_a_dismissed_moderator_is_out_at_once(warden, dismiss):
    browser = signed_in("warden", second_factor(warden)[0])
    dismiss(warden.user)
    assert lands_on(browser) == 403


def test_a_moderator_cannot_grant_rights(warden, ana):
    browser = signed_in("warden", second_factor(warden)[0])
    form = {"moderator": "1", "reason": "a friend"}
    page = browser.post(f"/admin/people/{ana.user.id}/appoint/", form, follow=True)
    assert "Only an operator grants rights" in page.text
    assert lands_on(signed_in("ana")) == 403


def test_createsuperuser_needs_no_input_and_refuses_a_name_in_use(db, monkeypatch, settings):
    settings.STAFF_MFA = False
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    call_command("createsuperuser", "--noinput", "--username", "keeper")
    assert lands_on(signed_in("keeper")) == "/admin/"
    with pytest.raises(CommandError, match="taken"):
        call_command("createsuperuser", "--noinput", "--username", "KEEPER")
