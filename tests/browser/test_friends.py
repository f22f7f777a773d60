"""Becoming friends and starting a match, on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.support.browsing import sign_in
from tests.support.server import PASSWORD

PHONE = {"width": 360, "height": 640}


@pytest.mark.parametrize("language", ["en", "bg"])
def test_friends_meet_by_link_and_request_and_play_in_one_tap(
    server, new_page, screenshot, language
):
    def look(page, name):
        screenshot(page, f"friends-{name}-{language}")
        assert layout_faults(page) == [], name

    host, rival, name = server.player(), server.player(), f"baba-mira-{language}"
    hers = sign_in(new_page(locale=language, viewport=PHONE), host)
    expect(hers.locator(".starts")).to_be_visible()
    expect(hers.locator(".companions")).to_have_count(0)
    hers.locator(".menu summary").click()
    hers.locator('.menu a[href="/friends"]').click()
    link = hers.locator("#join-link").input_value()

    guest = new_page(locale=language, viewport=PHONE)
    guest.goto(link[link.index("/befriend/") :])
    guest.locator('.befriend a[href^="/signup"]').click()
    guest.locator("[name=username]").fill(name)
    guest.locator("[name=password]").fill(PASSWORD)
    guest.locator("[name=password]").press("Enter")
    expect(guest.locator("#befriend")).to_be_visible()
    screenshot(guest, f"friends-link-{language}")
    guest.locator("#befriend").click()
    expect(guest.locator(".companions button")).to_have_text([host.username])

    past = host.create()
    rival.join(past).raise_for_status()
    rival.post(f"/matches/{past['id']}/resign").raise_for_status()
    sign_in(guest := new_page(locale=language, viewport=PHONE), rival, f"/matches/{past['id']}")
    expect(guest.locator(".befriending button")).to_be_visible()
    screenshot(guest, f"friends-result-{language}")
    guest.locator(".befriending button").click()
    expect(guest.locator(".note.success")).to_contain_text(host.username)

    hers.reload()
    look(hers, "list")
    hers.goto("/inbox")
    screenshot(hers, f"friends-inbox-{language}")
    hers.locator('[id^="accept-"]').click()
    expect(hers.locator(".note.success")).to_contain_text(rival.username)
    hers.goto(f"/users/{rival.username}")
    screenshot(hers, f"friends-profile-{language}")

    hers.goto("/")
    expect(hers.locator(".companions button")).to_have_text([rival.username, name])
    screenshot(hers, f"friends-home-{language}")
    hers.locator(".starter summary").click()
    hers.locator("[name=invite]").fill(f"{rival.username}, {name[:-1]}")
    expect(hers.locator("#names option")).to_have_attribute("value", f"{rival.username}, {name}")
    hers.locator("[name=invite]").clear()
    hers.get_by_role("button", name=name).click()
    expect(hers).to_have_url(re.compile("/matches/"))
    expect(hers.locator("#waiting")).to_contain_text(name)
