"""Making a bot's account, inviting it, and hearing why it declined, on a phone."""

from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.support.browsing import sign_in

NAME = "A_bot_with_a_very_long_name_99"


def test_a_bot_is_made_invited_and_declines_with_a_reason(server, new_page, screenshot):
    host, bot = server.player(), server.player()
    renamed = bot.http.patch("/api/v1/me", json={"username": NAME}, headers=bot.headers)
    bot.username = renamed.raise_for_status().json()["username"]
    page = new_page(viewport={"width": 360, "height": 640})

    def check(name):
        screenshot(page, name)
        assert layout_faults(page) == []

    def become(player):
        page.goto("about:blank")  # or its stream would outlive the session
        page.context.clear_cookies()
        sign_in(page, player)

    become(bot)
    page.goto("/settings/bot")
    check("bot-warning")
    page.get_by_label("I understand that this cannot be undone").check()
    page.get_by_role("button", name="Make this a bot's account").click()
    expect(page.get_by_text("kariba connect")).to_be_visible()
    check("bot-made")

    become(host)
    page.goto("/bots")
    check("bots-listed")
    page.get_by_role("button", name=f"Invite: {NAME}").click()
    expect(page.locator(".chair-invited")).to_contain_text(f"{NAME} (bot)")
    room = page.url

    become(bot)
    # A live refresh would race the form's own answer, once the seat is gone.
    page.route("**/seats?*", lambda route: route.fulfill(status=204))
    page.goto(room)
    page.locator("#decline-why").click()
    check("declining")
    page.get_by_role("button", name="Too slow for me").click()
    page.wait_for_url(lambda url: url != room)

    become(host)
    page.goto(room)
    expect(page.locator("#who-left")).to_contain_text("The clock is too slow for them.")
    check("declined")
