"""A club's first evening, on phones."""

import uuid

from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.browser.test_table import CALM, play_by_touch, submit_account


def newcomer(page):
    submit_account(page, name := f"gnu-{uuid.uuid4().hex[:6]}")
    return name


def test_an_organiser_founds_a_club_and_three_join_by_its_link_and_play(
    server, new_page, screenshot
):
    def look(page, name):
        screenshot(page, f"club-story-{name}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    organiser, *members = (new_page(**CALM, locale=each) for each in ("en", "bg", "en", "bg"))
    organiser.goto("/signup")
    newcomer(organiser)
    organiser.locator(".menu summary").click()
    look(organiser, "menu")
    organiser.locator('.menu a[href="/clubs"]').click()
    look(organiser, "none")
    organiser.locator("#found-club").click()
    organiser.locator("[name=name]").fill("Sunday Mice")
    organiser.locator("#found").click()
    link = organiser.locator("#join-link").input_value()
    look(organiser, "founded")

    names = []
    for page in members:
        page.goto(link)
        if page is members[0]:  # one has an account already
            page.locator("#sign-in-to-club").click()
            names.append(server.player().username)
            submit_account(page, names[0])
        else:
            page.locator("#sign-up-to-club").click()
            names.append(newcomer(page))
        expect(page.locator("#members")).to_contain_text(names[-1])

    host, *guests = members
    host.locator("#open-table summary").click()
    host.locator("[name=players]").select_option("3")
    host.locator("#open-table button").click()
    expect(host.locator("#in-club")).to_contain_text("Sunday Mice")
    look(host, "waiting")
    for page in guests:
        page.reload()
        look(page, "open-table")
        page.locator("#open-tables button").click()
        expect(page.locator("#in-club")).to_be_visible()

    organiser.reload()
    organiser.locator("#running a").click()
    for turn in (1, 2, 3):
        for page in (organiser, *members):
            expect(page.locator("#board")).to_have_attribute("data-turn", str(turn))
        [mover] = [page for page in members if page.locator("#play").count()]
        play_by_touch(mover)
    expect(organiser.locator("#board")).to_have_attribute("data-turn", "4")
    assert organiser.locator("[name=hand]").count() == 0

    for page in guests:
        page.locator("#resign").click()
        page.locator("main button.danger").click()
        expect(page.locator("#board")).to_be_visible()
    organiser.locator("#in-club a").click()
    expect(organiser.locator("#results")).to_contain_text(names[0])
    expect(organiser.locator("#standings tbody tr").first).to_contain_text(names[0])
    look(organiser, "played")
    assert layout_faults(organiser) == []
