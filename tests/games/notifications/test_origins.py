"""The scope `notify`, and webhooks and pushes that end with whatever made them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.auth import tokens
from accounts.services import password_change
from games.notifications import outbox, subscriptions
from games.notifications.models import PushSubscription, Webhook
from games.notifications.sweep import sweep
from kariba_site.oauth import clients
from tests.support.api import PASSWORD, Player, fields_at_fault, ok, refusal
from tests.support.belongings import SUBSCRIPTION
from tests.support.forms import browser_of, form_on
from tests.support.notices import Post, inbox
from tests.support.oauth import App, SelfRegisteredApp, holder_of

HOOKS, PUSHES = "/me/webhooks", "/me/push-subscriptions"
NEW_PASSWORD = {"password": PASSWORD, "new_password": "dusk-at-the-pool"}


@pytest.fixture(autouse=True)
def post(monkeypatch, settings):
    settings.WEBHOOK_ALLOW_PRIVATE = True
    return Post(monkeypatch)


@pytest.fixture
def app(db):
    return SelfRegisteredApp()


def subscribe(caller, name):
    return caller.post(PUSHES, {**SUBSCRIPTION, "endpoint": f"http://127.0.0.1/{name}"})


def add_both(caller, name="one", **more):
    hook = ok(caller.post(HOOKS, {"url": f"http://127.0.0.1/{name}", **more}), 201)
    return hook, ok(subscribe(caller, name), 201)


def channels_told(post, player, kind="report_closed"):
    post.attempts.clear()
    outbox.tell(player.user, kind)
    sweep()
    return sorted(each.channel for each in post.attempts if each.notification.type == kind)


def revoke_grant(player):
    ok(player.delete(f"/me/grants/{player.every('/me/grants')[0]['id']}"), 204)


def personal(player, *scopes):
    made = ok(player.post("/me/tokens", {"name": "A script", "scopes": scopes}), 201)
    return Player(made["token"]), f"/me/tokens/{made['id']}"


def test_notify_reaches_only_what_its_own_grant_or_token_made(app, ana):
    phone, tablet = (holder_of(app.sign_in(ana, "notify")) for _ in range(2))
    callers = [ana, phone, tablet, personal(ana, "notify")[0]]
    made = [add_both(caller, name) for name, caller in enumerate(callers)]
    for caller, (own_hook, own_push) in zip(callers[1:], made[1:], strict=True):
        assert [each["id"] for each in caller.every(HOOKS)] == [own_hook["id"]]
        assert caller.every(PUSHES) == [own_push]
        for hook, push in (each for each in made if each[0] != own_hook):
            path = f"{HOOKS}/{hook['id']}"
            answers = [
                *(caller.get(path), caller.get(f"{path}/deliveries"), caller.post(f"{path}/test")),
                *(caller.patch(path, body) for body in ({"active": False}, {"types": None})),
                *(caller.delete(path), caller.delete(f"{PUSHES}/{push['id']}")),
            ]
            assert set(map(refusal, answers)) == {(404, "not_found")}
    for path in (HOOKS, PUSHES):
        assert [(each["origin"], each["app_id"], each["app_name"]) for each in ana.every(path)] == [
            ("account", None, None),
            *[("app", app.id, "Pocket")] * 2,
            ("token", None, None),
        ]
    for path in ("/settings/webhooks", "/settings/push"):
        assert browser_of(ana).get(path).text.count("Added by the app <bdi>Pocket") == 2


ENDINGS = {
    "grant revoked": lambda app, t, ana: revoke_grant(ana),
    "token revoked": lambda app, t, ana: ok(app.call("revoke", token=t["refresh_token"])),
    "logout": lambda app, t, ana: ok(holder_of(t).post("/auth/logout"), 204),
    "new password": lambda app, t, ana: ok(ana.post("/me/password", NEW_PASSWORD), 204),
    "app off": lambda app, t, ana: clients.switch(clients.find(app.id), on=False),
    "app deleted": lambda app, t, ana: clients.find(app.id).delete(),
}


@pytest.mark.parametrize("scope", ["read notify", "read account"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_what_an_app_made_ends_with_its_grant(app, ana, post, ending, scope):
    first = app.sign_in(ana, scope)
    add_both(holder_of(first))
    refreshed = ok(app.refresh(first))
    assert len(holder_of(refreshed).every(HOOKS)) == 1
    assert channels_told(post, ana) == ["push", "webhook"]
    ENDINGS[ending](app, refreshed, ana)
    assert channels_told(post, ana) == ana.every(HOOKS) == ana.every(PUSHES) == []
    assert "webhooks_to_check" not in [each["type"] for each in inbox(ana)]


def test_a_lapsed_grant_hears_nothing(app, ana, post):
    add_both(holder_of(app.sign_in(ana, "notify")))
    lapsed = timezone.now() - tokens.LIFETIME - timedelta(seconds=1)
    ana.user.tokens.filter(app=app.id).update(used_at=lapsed)
    assert channels_told(post, ana) == []


@pytest.mark.parametrize(("scope", "left"), [("notify", []), ("account", ["push", "webhook"])])
def test_only_what_was_made_for_the_whole_account_outlives_its_token(ana, post, scope, left):
    script, path = personal(ana, scope)
    add_both(script)
    ok(ana.delete(path), 204)
    assert channels_told(post, ana) == left


def test_an_app_cannot_push_other_devices_out(app, ana, monkeypatch):
    monkeypatch.setattr(subscriptions, "MAX_SUBSCRIPTIONS", 2)
    phone, tablet = (holder_of(app.sign_in(ana, "notify")) for _ in range(2))
    own = ok(subscribe(ana, "own"), 201)
    ok(subscribe(phone, "old"), 201)
    new = ok(subscribe(phone, "new"), 201)
    assert fields_at_fault(subscribe(tablet, "more")) == ["endpoint"]
    assert ana.every(PUSHES) == [own, new]


def test_the_name_of_a_suspended_owners_app_is_withheld(ana, bobo):
    add_both(holder_of(App(bobo).sign_in(ana, "notify")))
    type(bobo.user).objects.filter(pk=bobo.user.pk).update(
        suspended_until=timezone.now() + timedelta(days=1)
    )
    assert ana.every(HOOKS)[0]["app_name"] == ana.every(PUSHES)[0]["app_name"] == "Name withheld"


@pytest.fixture
def from_the_first_release(app, ana):
    app.sign_in(ana)
    add_both(ana)
    for model in (Webhook, PushSubscription):
        model.objects.update(origin_known=False)


@pytest.mark.usefixtures("from_the_first_release")
@pytest.mark.parametrize("ending", ["grant revoked", "new password", "app off", "reset"])
def test_rows_of_unknown_origin_are_pointed_out(app, ana, ending):
    if ending == "reset":
        ana.user.refresh_from_db()
        assert password_change.replace_password(ana.user, "dusk-at-the-pool")
        ana = Player(tokens.issue(ana.user).secret)
    else:
        ENDINGS[ending](app, None, ana)
    [told] = inbox(ana)
    assert told["type"] == "webhooks_to_check"
    assert [line.rpartition("/")[2] for line in told["lines"][1:]] == ["webhooks", "push"]
    assert [each["origin"] for each in ana.every(HOOKS) + ana.every(PUSHES)] == ["unknown"] * 2


@pytest.mark.usefixtures("from_the_first_release")
def test_the_pages_point_them_out_at_once(ana):
    site = browser_of(ana)
    revoke = f"/settings/grants/{ana.every('/me/grants')[0]['id']}/revoke"
    assert "Unknown origin" in site.get("/settings/webhooks").text
    assert "Unknown origin" in site.get("/settings/push").text
    for path, action in [("/settings/apps", revoke), ("/settings/password",) * 2]:
        page = site.post(action, form_on(site.get(path), action) | NEW_PASSWORD, follow=True)
        assert "webhooks of unknown origin" in page.text
        assert "push devices of unknown origin" in page.text


def test_a_webhooks_types_stand_in_for_the_preferences(ana, post):
    ok(ana.patch("/me/preferences", {"channels": {"report_closed": {"webhook": False}}}))
    hook = ok(ana.post(HOOKS, {"url": "http://127.0.0.1/", "types": ["report_closed"]}), 201)
    assert hook["types"] == ["report_closed"]
    assert (channels_told(post, ana), channels_told(post, ana, "cases_waiting")) == (
        ["webhook"],
        [],
    )
    path = f"{HOOKS}/{hook['id']}"
    assert ok(ana.patch(path, {"active": True}))["types"] == ["report_closed"]
    assert ok(ana.patch(path, {"types": None}))["types"] is None
    assert (channels_told(post, ana), channels_told(post, ana, "cases_waiting")) == (
        [],
        ["webhook"],
    )


@pytest.mark.parametrize("types", [[], ["your_trun"], "your_turn", [None]], ids=str)
def test_bad_types_are_refused(ana, types):
    [field] = fields_at_fault(ana.post(HOOKS, {"url": "http://127.0.0.1/", "types": types}))
    assert field.startswith("types")


def test_types_are_chosen_on_the_webhooks_page(ana):
    site, page = browser_of(ana), f"/settings/webhooks/{add_both(ana)[0]['id']}"
    for ticked, stored in [(["invited"], ["invited"]), (["nothing"], ["invited"]), ([], None)]:
        site.post(f"{page}/types", form_on(site.get(page), f"{page}/types") | {"types": ticked})
        assert ana.every(HOOKS)[0]["types"] == stored
