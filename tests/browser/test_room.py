"""The waiting room and the chat, live."""

import pytest
from playwright.sync_api import expect

from tests.support.server import PASSWORD

PHONE = {"width": 360, "height": 640}


@pytest.fixture
def visit(new_page):
    def visit(player, path, **options):
        page = new_page(viewport=PHONE, **options)
        page.goto(f"/login?next={path}")
        page.fill("[name=username]", player.username)
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        expect(page.locator("body")).to_have_attribute("data-live", "open")
        return page

    return visit


def test_the_waiting_room_keeps_what_is_typed_and_goes_to_the_table(server, visit, screenshot):
    host, guest = server.player(), server.player()
    match = host.create(players=3)
    page = visit(host, f"/matches/{match['id']}", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("Your message").fill("half a thou")
    page.get_by_label("Invite by name").fill("half a na")
    guest.join(match)
    expect(page.locator(".chairs")).to_contain_text(guest.username)
    expect(page.get_by_label("Invite by name")).to_have_value("half a na")
    expect(page.get_by_label("Invite by name")).to_be_focused()
    page.get_by_role("button", name="Copy the link").click()
    expect(page.get_by_text("The link is copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == match["join_url"]
    screenshot(page, "room-waiting")
    host.post(f"/matches/{match['id']}/bots", {})
    expect(page.get_by_role("link", name="Resign")).to_be_visible()
    expect(page.get_by_label("Your message")).to_have_value("half a thou")


def test_chat_is_live_and_a_lost_answer_says_it_once(server, visit, bad_connection, screenshot):
    match, (ana, bobo) = server.match()
    path = f"/matches/{match['id']}"
    page = visit(ana, path)
    bobo.post(f"{path}/messages", {"text": "Good luck!"})
    with page.expect_response("**/chat/read"):
        page.get_by_role("link", name="1 unread message").click()
    expect(page.get_by_role("log", name="Chat")).to_contain_text("Good luck!")
    assert ana.view(match)["unread_messages"] == 0

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    box = page.get_by_label("Your message")
    box.fill("You too")
    page.route("**/chat", lambda r: lose_the_answer(r) if r.request.post_data else r.continue_())
    box.press("Enter")
    expect(page.locator("#chat-fault")).to_contain_text("Check your connection")
    page.unroute("**/chat")
    box.press("Enter")
    expect(box).to_have_value("")
    said = bobo.get(f"{path}/messages").json()["results"]
    assert [each["text"] for each in said] == ["Good luck!", "You too"]
    bobo.post(f"{path}/abort")
    expect(page.get_by_role("button", name="Agree to call it off")).to_be_visible()
    screenshot(page, "room-chat")


def test_an_offer_to_call_it_off_shows_on_a_phone_without_scrolling(server, visit, screenshot):
    match, (ana, bobo) = server.match(first_seat=0)
    page = visit(ana, f"/matches/{match['id']}")
    expect(page.locator("#to-offer")).to_have_count(0)
    bobo.post(f"/matches/{match['id']}/abort").raise_for_status()
    for part in ("#to-offer", "#play"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    screenshot(page, "room-offer")
    page.locator("#to-offer").click()
    expect(page.locator("#agree-abort")).to_be_in_viewport()


def test_the_host_is_asked_before_a_waiting_match_is_called_off(server, visit, screenshot):
    host = server.player()
    match = host.create()
    page = visit(host, f"/matches/{match['id']}")
    page.get_by_text("Call the match off").click()
    expect(page.get_by_text("Are you sure?")).to_be_visible()
    assert host.view(match)["status"] == "waiting"
    screenshot(page, "room-call-off")
    page.get_by_role("button", name="Yes, call it off").click()
    expect(page.locator("#call-off")).to_have_count(0)
    assert host.view(match)["status"] == "aborted"
