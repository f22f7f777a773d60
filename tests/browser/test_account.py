import json

import pytest
from playwright.sync_api import expect

from tests.support.belongings import SUBSCRIPTION
from tests.support.server import PASSWORD, Player

# The tests reach no push service, so this stands in for the browser's talk with one.
PUSH_SERVICE = """
const subscription = %s;
Object.defineProperty(Notification, "permission", { value: "default" });
Notification.requestPermission = async () => "granted";
PushManager.prototype.getSubscription = async () => (localStorage.key_used ? subscription : null);
PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
  localStorage.key_used = applicationServerKey;
  return subscription;
};
"""


@pytest.fixture
def player(server):
    return Player(server.http)


@pytest.fixture
def page(new_page, player):
    page = new_page(timezone_id="Europe/Sofia", permissions=["clipboard-read", "clipboard-write"])
    page.goto("/login?next=/settings")
    page.fill("[name=username]", player.username)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("/settings")
    return page


def test_a_token_is_made_once_despite_a_reload_and_can_be_copied(page, player):
    page.get_by_role("link", name="Tokens").click()
    page.get_by_label("What it is for").fill("My bot")
    page.get_by_role("button", name="Make the token").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text(".secret code")
    page.reload()
    expect(page.locator(".secret")).to_have_count(0)
    assert [each["name"] for each in player.get("/me/tokens").json()["results"]].count(
        "My bot"
    ) == 1


def test_the_time_zone_can_be_taken_from_the_device(page, player):
    page.goto("/settings/profile")
    page.get_by_role("button", name="Use this device's time zone").click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert player.get("/me").json()["time_zone"] == "Europe/Sofia"


def test_push_is_turned_on_and_off_for_this_device(page, player):
    page.add_init_script(PUSH_SERVICE % json.dumps(SUBSCRIPTION))
    page.goto("/settings/push")
    page.get_by_role("button", name="Turn on push").click()
    expect(page.get_by_text("Push is on here.")).to_be_visible()
    key = player.get("/server").json()["vapid_public_key"]
    assert page.evaluate("localStorage.key_used") == key
    page.get_by_role("button", name="Turn off").click()
    expect(page.get_by_role("button", name="Turn on push")).to_be_visible()
    assert player.get("/me/push-subscriptions").json()["results"] == []
