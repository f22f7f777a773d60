"""Planning a move on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.browser.test_table import CALM, serious_faults
from tests.support.browsing import sign_in

WORDS = {
    "en": ("Plan your next move", "Your plan was played", "Your plan was not played"),
    "bg": ("Планирай следващия си ход", "Планът ти беше изигран", "Планът ти не беше изигран"),
}


def play_one_card(player, match):
    player.move(match, player.view(match)["legal_moves"][0]).raise_for_status()


@pytest.mark.parametrize(("language", "scripts"), [("en", True), ("bg", True), ("en", False)])
def test_one_plan_is_dropped_one_is_played_and_one_is_passed_over(
    server, new_page, screenshot, language, scripts
):
    match, (rival, player) = server.match(first_seat=0)
    player.create(bots=["easy"], first_seat=0)  # "Next match" shares the row of buttons
    page = new_page(locale=language, java_script_enabled=scripts, **CALM)
    sign_in(page, player, f"/matches/{match['id']}")
    offer, played, passed_over = WORDS[language]

    def look(name):
        if scripts:
            screenshot(page, f"plan-{name}-{language}")
            assert layout_faults(page) == []

    def rival_moves():
        play_one_card(rival, match)
        if not scripts:
            page.reload()

    expect(page.locator("#to-plan")).to_have_text(offer)
    look("offer")
    page.locator("#to-plan").click()
    page.locator("#any-chase").click()
    expect(page.locator(".plan-lines > li")).to_have_count(5)
    expect(page.locator(".plan-lines")).to_be_in_viewport()
    look("draft")
    assert not scripts or serious_faults(page) == []
    assert player.view(match)["plan"] is None
    page.locator("#confirm").click()
    expect(page.locator("#plan-ready")).to_be_in_viewport(ratio=0.99)
    look("ready")
    page.locator("#drop-plan").click()

    page.locator("#to-plan").click()
    page.locator("#hand-1").check()
    page.locator("#always").check()
    page.locator("#add").click()
    page.locator("#confirm").click()
    expect(page.locator("#plan-ready")).to_be_visible()
    rival_moves()
    expect(page.locator("#notes")).to_contain_text(played)
    look("played")

    page.locator("#to-plan").click()
    page.locator("#hand-1").check()
    page.locator("#least").select_option("4")  # more than will lie at the waterhole
    page.locator("#add").click()
    page.locator("#confirm").click()
    expect(page.locator("#plan-ready")).to_be_visible()
    rival_moves()
    expect(page.locator("#notes")).to_contain_text(passed_over)
    expect(page.locator("#plan li")).to_have_count(1)
    expect(page.locator("#play")).to_be_in_viewport(ratio=0.99)
    look("passed-over")


def test_a_half_made_plan_outlasts_a_move_and_says_when_it_is_too_late(server, new_page):
    first, second, player = (server.player() for _ in range(3))
    match = first.create(players=3, first_seat=0)
    for guest in (second, player):
        guest.join(match).raise_for_status()
    page = sign_in(new_page(**CALM), player, f"/matches/{match['id']}/plan")
    page.locator("#hand-1").check()
    page.locator("#add").click()
    expect(page.locator(".plan-lines > li")).to_have_count(1)
    page.locator("#hand-5").check()
    page.locator("#least").select_option("3")
    expect(page.locator("body")).to_have_attribute("data-live", "open")

    play_one_card(first, match)
    expect(page.locator("[name=turn]")).to_have_value("2")
    expect(page.locator(".plan-lines > li")).to_have_count(1)
    expect(page.locator("#hand-5")).to_be_checked()
    expect(page.locator("#least")).to_have_value("3")

    play_one_card(second, match)
    expect(page.locator("#notice")).to_contain_text("Your turn has come")
    expect(page.locator("#confirm")).to_have_count(0)
    assert player.view(match)["plan"] is None
