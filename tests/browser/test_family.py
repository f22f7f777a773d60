"""A parent sets up two children and a grandparent, on a phone."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.support.browsing import sign_in
from tests.support.server import PASSWORD

PHONE = {"width": 360, "height": 640}


@pytest.mark.parametrize("language", ["en", "bg"])
def test_a_family_of_four_starts_a_match(server, new_page, screenshot, language):
    def look(page, name):
        screenshot(page, f"family-{name}-{language}")
        assert layout_faults(page) == [], name

    def phone():
        return new_page(locale=language, viewport=PHONE)

    def press(page, button):
        with page.expect_navigation():
            page.locator(button).first.click()

    mia, leo, granny = (f"{name}-{language}" for name in ("little-mia", "little-leo", "granny"))
    parent = sign_in(phone(), server.player(), "/friends")
    link = parent.locator("#join-link").input_value()
    grannys = phone()
    grannys.goto(link[link.index("/befriend/") :])
    press(grannys, '.befriend a[href^="/signup"]')
    grannys.locator("[name=username]").fill(granny)
    grannys.locator("[name=password]").fill(PASSWORD)
    grannys.locator("[name=password]").press("Enter")
    press(grannys, "#befriend")

    parent.locator(".menu summary").click()
    press(parent, '.menu a[href="/family"]')
    look(parent, "empty")
    for child, its_friends in ((mia, [granny]), (leo, [mia, granny])):
        parent.locator("#child_username").fill(child)
        parent.locator("#child_password").fill(PASSWORD)
        press(parent, "#make-child")
        look(parent, "new-child")
        for friend in its_friends:
            press(parent, f'#suggested [value="{friend}"]')
    grannys.goto("/friends")
    for _child in (mia, leo):
        press(grannys, '[id^="accept-"]')

    parent.goto("/new-match")
    parent.locator("[name=invite]").fill(f"{mia}, {leo}, {granny}")
    parent.locator("[name=players]").select_option("4")
    press(parent, '.starts [value="friend"]')
    expect(parent).to_have_url(re.compile("/matches/"))
    grannys.goto("/")
    press(grannys, '[id^="join-"]')
    for child in (mia, leo):
        childs = sign_in(phone(), SimpleNamespace(username=child))
        expect(childs.locator(".starts button")).to_have_count(2)
        look(childs, "childs-home")
        press(childs, '[id^="join-"]')
    for page in (parent, childs):
        expect(page.locator(".card").first).to_be_visible()
    screenshot(childs, f"family-table-{language}")
    childs.goto("/settings")
    look(childs, "childs-settings")
    parent.goto("/family")
    expect(parent.locator("#child-matches")).to_contain_text(granny)
    screenshot(parent, f"family-page-{language}")
    assert layout_faults(parent) == []
