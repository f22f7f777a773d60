"""A sanctioned player, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.server import PASSWORD

PHONE = {"width": 360, "height": 640}
GIVE = """
from accounts.models import User
from kariba_site.moderation import sanctions
by = User.objects.named("judge") or User.objects.create_superuser("judge")
sanctions.give(by, User.objects.named({name!r}), {kind!r}, "Adverts in the chat.")
"""
LIFT = """
from kariba_site.moderation import sanctions
given = sanctions.in_force().get(user__username={name!r})
sanctions.lift(given.by, given, "A mistake.")
"""


def give(server, name, kind):
    done = server.command("shell", "-c", GIVE.format(name=name, kind=kind))
    assert done.returncode == 0, done.stderr


def lift(server, name):
    done = server.command("shell", "-c", LIFT.format(name=name))
    assert done.returncode == 0, done.stderr


def come_back(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_a_renamed_player_gets_in(server, new_page, screenshot):
    match, (ana, _) = server.match()
    give(server, ana.username, "rename")
    page = new_page(viewport=PHONE)
    page.goto(f"/login?next=/matches/{match['id']}")
    page.fill("[name=username]", ana.username)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    name = ana.get("/me").json()["username"]
    expect(page.get_by_text(f"Your name is now {name}.")).to_be_visible()
    screenshot(page, "sanctions-renamed")
    page.get_by_role("link", name="Continue").click()
    expect(page.locator("#board")).to_be_visible()


@pytest.mark.parametrize(("kind", "heading"), [("suspension", "suspended"), ("ban", "banned")])
@pytest.mark.parametrize("where", ["home", "table"])
def test_an_open_page_gives_way_to_a_sanction_and_returns_after_it(
    server, new_page, allowed_errors, screenshot, kind, heading, where
):
    allowed_errors.append("403")
    match, (ana, _) = server.match(first_seat=0)
    path = "/" if where == "home" else f"/matches/{match['id']}"
    page = sign_in(new_page(viewport=PHONE), ana, path)
    expect(page.locator("body")).to_have_attribute("data-live", "open")
    page.locator("footer").scroll_into_view_if_needed()
    give(server, ana.username, kind)
    expect(page.get_by_role("heading", name=f"Your account is {heading}")).to_be_in_viewport()
    expect(page.get_by_text("Adverts in the chat.")).to_be_visible()
    screenshot(page, f"sanctions-{heading}")
    page.wait_for_load_state()
    assert page.evaluate("scrollY") == 0

    lift(server, ana.username)
    come_back(page)
    expect(page.locator("main").get_by_text("Your turn").first).to_be_visible()


def test_words_sent_during_a_suspension_are_there_when_it_ends(server, new_page, allowed_errors):
    allowed_errors.extend(["403", "503"])
    match, (ana, _) = server.match()
    page = new_page(viewport=PHONE, service_workers="block")
    page.route("**/ticket", lambda route: route.fulfill(status=503))  # so that nothing reloads it
    page.clock.install()
    sign_in(page, ana, f"/matches/{match['id']}").wait_for_load_state()
    box = page.get_by_label("Your message")
    box.fill("Hello")
    give(server, ana.username, "suspension")
    box.press("Enter")
    expect(page.get_by_role("heading", name="Your account is suspended")).to_be_visible()
    page.wait_for_load_state()

    lift(server, ana.username)
    page.clock.fast_forward(30_000)  # the page looks by itself
    expect(box).to_have_value("Hello")


def test_an_open_chat_follows_a_mute_and_its_end(server, new_page, screenshot):
    match, (ana, _) = server.match()
    page = sign_in(new_page(viewport=PHONE), ana, f"/matches/{match['id']}")
    box, note = page.get_by_label("Your message"), page.locator("#chat-muted")
    give(server, ana.username, "mute")
    come_back(page)
    expect(note).to_contain_text("Adverts in the chat.")
    expect(box).to_be_hidden()
    screenshot(page, "sanctions-muted")

    page.reload()
    expect(note.get_by_role("link")).to_have_attribute("href", "/sanctions")
    lift(server, ana.username)
    come_back(page)
    expect(note).to_be_hidden()
    box.fill("Sorry!")
    box.press("Enter")
    expect(page.locator("#chat-log")).to_contain_text("Sorry!")
