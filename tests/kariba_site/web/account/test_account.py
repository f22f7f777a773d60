"""Each change is made on a page, and then looked at through the API."""

import json
import re
from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from accounts import preferences
from accounts.auth import mfa
from accounts.models import User
from games.notifications.transports.formats import WEBHOOK_FORMATS
from kariba_site.moderation import sanctions
from kariba_site.web.account import notifications, webhooks
from kariba_site.web.account.common import SECTIONS
from tests.support.api import PASSWORD, Player, ok, whole
from tests.support.belongings import SUBSCRIPTION, Belongings, one_of_everything, second_factor
from tests.support.limits import lower  # noqa: F401

PROFILE = {"username": "ana", "language": "en", "time_zone": "UTC"}
PROOF = {"password": PASSWORD}
NEW_PASSWORD = "mice-chase-elephants"


@pytest.fixture
def site(browse, ana):
    return browse(ana)


def errors(page):
    return " ".join(re.findall(r'class="errorlist.*?<li>(.*?)</li>', page.text))


def secret_on(page):
    return re.search(r'class="secret".*?<code>(.*?)</code>', page.text, re.DOTALL)[1]


def ticked(page):
    return dict.fromkeys(
        re.findall(r'type="checkbox" name="([\w.]+)"[^>]* checked', page.text), "on"
    )


def test_every_section_opens_from_the_overview_and_only_for_its_owner(browse, ana, bobo, stranger):
    its = one_of_everything(ana, bobo, stranger)
    site = browse(ana)
    links = set(re.findall(r'href="(/settings/[\w-]+)"', site.get("/settings").text))
    assert len(links) == len(SECTIONS)
    for link in [*links, "/settings/erase", f"/settings/webhooks/{its.webhook_id}"]:
        page = site.get(link)
        assert page.status_code == 200
        assert its.webhook["secret"] not in page.text
        assert browse().get(link)["Location"].startswith("/login?next=")


def test_every_type_channel_and_format_has_a_name():
    assert set(notifications.TYPE_NAMES) == set(preferences.TYPES)
    assert set(notifications.CHANNEL_NAMES) == set(preferences.CHANNELS)
    assert set(webhooks.FORMATS) == set(WEBHOOK_FORMATS)


def test_name_language_and_zone_are_saved(site, ana):
    new = {"username": "Ани", "language": "bg", "time_zone": "Europe/Sofia"}
    assert 'lang="bg">\n<head' in site.post("/settings/profile", new, follow=True).text
    assert new.items() <= ok(ana.get("/me")).items()


@pytest.mark.parametrize(
    "mistake", [{"username": "Stranger"}, {"username": "a\0b"}, {"time_zone": "Mars"}]
)
def test_a_refused_profile_changes_nothing(site, ana, stranger, mistake):
    page = site.post("/settings/profile", PROFILE | {"time_zone": "Europe/Sofia"} | mistake)
    assert errors(page)
    assert 'href="/users/ana"' in page.text
    assert PROFILE.items() <= ok(ana.get("/me")).items()


def test_an_address_needs_the_password_and_can_be_removed(site, ana):
    form = {"email": "ana@example.com", **PROOF}
    assert "wrong" in errors(site.post("/settings/email", form | {"password": "no"}))
    assert ok(ana.get("/me"))["email"] is None
    assert "Not confirmed" in site.post("/settings/email", form, follow=True).text
    assert "on its way" in site.post("/settings/email/resend", follow=True).text
    site.post("/settings/email", form | {"email": ""})
    assert ok(ana.get("/me"))["email"] is None


def test_a_new_password_keeps_this_session_and_ends_the_others(browse, site, ana):
    other = browse(ana)
    assert errors(site.post("/settings/password", PROOF | {"new_password": "1"}))
    site.post("/settings/password", PROOF | {"new_password": NEW_PASSWORD})
    assert [each.get("/settings").status_code for each in (site, other)] == [200, 302]
    assert ana.get("/me").status_code == 401
    ok(Player().post("/auth/login", {"username": "ana", "password": NEW_PASSWORD}))


def test_guessing_the_password_on_a_page_is_limited(site, lower):  # noqa: F811
    lower(passwords=1)
    site.post("/settings/erase", {"password": "a guess", "sure": "on"})
    assert errors(site.post("/settings/erase", PROOF | {"sure": "on"}))
    assert User.objects.get().is_active


def test_preferences_are_saved_and_shown_again(site, ana):
    url, expected = "/settings/notifications", ok(ana.get("/me/preferences"))
    form = ticked(site.get(url))
    del form["your_turn.email"]
    site.post(url, form | {"quiet": "on", "start": "23:00", "end": "07:30", "at": "18:00"})
    expected["channels"]["your_turn"]["email"] = False
    expected["quiet_hours"] = {"start": "23:00", "end": "07:30"}
    assert ok(ana.get("/me/preferences")) == expected
    assert ticked(site.get(url)) == form | {"quiet": "on"}
    site.post(url, form | {"digest": "on", "at": "09:15"})
    expected |= {"quiet_hours": None, "digest": {"at": "09:15"}}
    assert ok(ana.get("/me/preferences")) == expected


@pytest.mark.parametrize("end", ["", "22:00", "late"])
def test_quiet_hours_need_a_start_and_another_end(site, ana, end):
    form = {"quiet": "on", "start": "22:00", "end": end}
    assert errors(site.post("/settings/notifications", form))
    assert ok(ana.get("/me/preferences"))["quiet_hours"] is None


def test_a_device_is_added_and_removed(site, ana):
    site.post("/settings/push/add", {"subscription": json.dumps(SUBSCRIPTION)})
    [device] = ana.every("/me/push-subscriptions")
    site.post(f"/settings/push/{device['id']}/remove")
    assert ana.every("/me/push-subscriptions") == []


@pytest.mark.parametrize("sent", ["", "{", "null", "[]", '{"endpoint": 1}'])
def test_a_malformed_subscription_is_refused_in_words(site, ana, sent):
    page = site.post("/settings/push/add", {"subscription": sent, "next": "/settings"}, follow=True)
    assert "note error" in page.text
    assert ana.every("/me/push-subscriptions") == []


def test_a_webhook_is_added_tested_switched_and_deleted(site, ana):
    form = {"url": "https://hooks.example/kariba", "format": "standard"}
    assert "https://" in errors(site.post("/settings/webhooks", form | {"url": "ftp://a.example"}))
    secret, hook = secret_on(site.post("/settings/webhooks", form)), ana.user.webhooks.get()
    assert secret == hook.secret
    url = f"/settings/webhooks/{hook.id}"
    assert "<b>A test</b>" in site.post(f"{url}/test", follow=True).text
    for form, active in (({}, False), ({"active": "on"}, True)):
        site.post(f"{url}/switch", form)
        assert ok(ana.get(f"/me/webhooks/{hook.id}"))["active"] is active
    site.post(f"{url}/delete")
    assert ana.every("/me/webhooks") == []


@pytest.mark.parametrize(("days_ahead", "active"), [(0, True), (3, False)])
def test_a_vacation_begins_today_or_later_and_can_be_ended(site, ana, days_ahead, active):
    day = timezone.now().date() + timedelta(days=days_ahead)
    site.post("/settings/vacation", {"first_day": day})
    state = ok(ana.get("/me/vacation"))
    assert (state["active"], state["starts_at"][:10]) == (active, str(day))
    assert "/settings/vacation/end" in site.get("/settings/vacation").text
    site.post("/settings/vacation/end")
    assert ok(ana.get("/me/vacation"))["starts_at"] is None


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31", "soon"])
def test_a_vacation_must_begin_within_a_year(site, day):
    assert errors(site.post("/settings/vacation", {"first_day": day}))


def test_a_player_is_blocked_by_name_and_unblocked(site, ana, bobo):
    assert "Nobody" in errors(site.post("/settings/blocks", {"username": "nobody"}))
    assert "бобо" in site.post("/settings/blocks", {"username": "Бобо"}, follow=True).text
    site.post("/settings/blocks/lift", {"username": "бобо"})
    assert ana.every("/me/blocks") == []


def test_a_token_is_shown_once_has_its_scopes_and_can_be_revoked(site, ana):
    page = site.post("/settings/tokens", {"name": "<i>bot", "scopes": ["read"]})
    bot = Player(secret_on(page))
    assert "&lt;i&gt;bot" in page.text
    assert bot.token not in site.get("/settings/tokens").text
    assert (bot.get("/me").status_code, bot.post("/matches").status_code) == (200, 403)
    site.post(f"/settings/tokens/{ana.user.tokens.get(name='<i>bot').id}/revoke")
    assert bot.get("/me").status_code == 401


def test_an_app_is_registered_and_deleted(site, ana):
    uris = ["https://a.example/done", "org.example.app:/done"]
    form = {"name": "Pocket", "redirect_uris": "\r\n".join(uris), "confidential": "on"}
    assert "https" in errors(site.post("/settings/apps", form | {"redirect_uris": "done"}))
    secret = secret_on(site.post("/settings/apps", form))
    [app] = ana.every("/me/apps")
    assert app["redirect_uris"] == uris
    assert secret not in site.get("/settings/apps").text
    site.post(f"/settings/apps/{app['id']}/delete")
    assert ana.every("/me/apps") == []


def test_only_the_owner_can_remove_what_is_theirs(browse, site, ana, stranger):
    its, intruder = Belongings(ana, stranger), browse(stranger)
    assert intruder.get(f"/settings/webhooks/{its.webhook_id}").status_code == 404
    for action in (
        f"grants/{its.grant_id}/revoke",
        f"apps/{its.app_id}/delete",
        f"tokens/{its.token_id}/revoke",
        f"push/{its.subscription_id}/remove",
        *(f"webhooks/{its.webhook_id}/{verb}" for verb in ("test", "switch", "types", "delete")),
    ):
        answers = [each.post(f"/settings/{action}").status_code for each in (intruder, site)]
        assert answers == [404, 302], action


def test_the_second_factors_key_survives_a_reload(site):
    first, second = (site.get("/settings/second-factor").context["setup"] for _ in range(2))
    assert first == second


def test_recovery_codes_are_renewed_and_the_second_factor_is_turned_off(site, ana):
    url, old = "/settings/second-factor/change", second_factor(ana)
    new = secret_on(site.post(url, PROOF | {"code": old[0]}))
    for code in ("", old[1]):
        assert errors(site.post(url, PROOF | {"code": code, "off": ""}))
    assert mfa.is_on(ana.user)
    site.post(url, PROOF | {"code": new, "off": ""})
    assert not mfa.is_on(ana.user)


def test_a_suspended_player_can_still_take_their_data_and_go(site, ana, bobo):
    sanctions.give(Belongings(ana, bobo).moderator, ana.user, "ban", "Cheating.")
    site.post("/login", {"username": "ana", **PROOF})
    refused = site.get("/settings/tokens")
    assert refused.status_code == 403
    assert 'href="/settings/erase"' in refused.text
    assert {site.get(path).status_code for path in ("/rules", "/terms", "/privacy")} == {200}
    assert whole(site.post("/settings/export")).json()["account"]["username"] == "ana"
    assert errors(site.post("/settings/erase", PROOF))
    assert "is erased" in site.post("/settings/erase", PROOF | {"sure": "on"}, follow=True).text
    assert User.objects.named("ana") is None


def test_a_vacation_starts_today_even_at_the_end_of_a_25_hour_day(ana, site, time_machine):
    ok(ana.patch("/me", {"time_zone": "Europe/Sofia"}))
    time_machine.move_to(datetime(2026, 10, 25, 21, 30, tzinfo=UTC))
    site.force_login(ana.user)
    site.post("/settings/vacation", {"first_day": "2026-10-25"})
    ana.user.refresh_from_db()
    assert ana.user.vacation_from.date() == date(2026, 10, 25)


def test_a_missing_time_is_marked_at_its_own_field(site):
    page = site.post("/settings/notifications", {"digest": "on", "at": ""})
    assert page.context["form"].errors == {"at": ["Choose a time."]}
