import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.support.browsing import sign_in
from tests.support.server import moves_of, wait_for

PHONE = {"width": 360, "height": 640}
COUNT_NOTES = """
    window.notes = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) { window.notes++; start.call(this, at); };
    const resume = AudioContext.prototype.resume;
    AudioContext.prototype.resume = function () {
        return resume.call(this).then(() => { window.audible = true; });
    };
"""


def test_a_pace_is_chosen_and_the_details_fold_away(new_page, server):
    page = sign_in(new_page(viewport=PHONE), server.player())
    brisk, reserve = page.get_by_label("Brisk: about 4 days a game"), page.locator(".own-clock")
    expect(brisk).to_be_hidden()
    page.get_by_text("Options", exact=True).click()
    expect(reserve).to_be_hidden()
    page.get_by_label("My own clock").check()
    expect(page.locator(".paces .zone")).to_be_hidden()
    page.get_by_label("Stop at weekends").check()
    expect(page.locator(".paces .zone")).to_be_visible()
    brisk.check()
    expect(reserve).to_be_hidden()
    expect(page.locator(".paces .zone")).to_be_visible()
    page.get_by_role("button", name="Play a friend").click()
    expect(page.locator("#clock-terms")).to_contain_text("4 hours for a turn, plus 1 day")
    expect(page.locator("#clock-terms")).not_to_contain_text("weekends")


def test_a_live_clock_ticks_by_the_servers_time_and_its_sound_stays_off(new_page, server):
    match, players = server.match(first_seat=1, turn_seconds=600, reserve_seconds=300)
    page, moves = new_page(viewport=PHONE), moves_of(match, players)
    page.add_init_script(COUNT_NOTES)
    page.clock.set_system_time(datetime.now(UTC) + timedelta(hours=3))
    sign_in(page, players[0], f"/matches/{match['id']}")
    clock, status = page.get_by_role("timer"), page.locator("#status")
    expect(clock).to_have_text(re.compile(r"^[89]:\d\d$"))
    expect(clock).not_to_have_text(clock.inner_text())
    expect(status).to_contain_text("+ 5 minutes in reserve")
    status.click()
    wait_for(lambda: page.evaluate("window.audible"))
    next(moves)
    expect(status).to_contain_text("Your turn")
    assert page.evaluate("notes") == 2
    deadline = datetime.fromisoformat(clock.get_attribute("datetime"))
    page.clock.set_system_time(deadline + timedelta(hours=3, seconds=-20))  # the time has passed
    wait_for(lambda: page.evaluate("notes") > 2)
    expect(clock).to_have_class(re.compile("last-seconds"))
    page.locator("#sound").uncheck()
    next(moves)
    page.reload()
    expect(page.locator("#sound")).to_be_visible()
    expect(page.locator("#sound")).not_to_be_checked()
    status.click()
    next(moves)
    expect(status).to_contain_text("Your turn")
    assert page.evaluate("notes") == 0


@pytest.mark.parametrize("language", ["en", "bg"])
def test_the_clocks_pages_fit_a_phone(new_page, server, screenshot, language):
    clock = {"reserve_seconds": 86400, "pauses": ["nights", "weekends"], "turn_seconds": 14400}
    match, players = server.match(first_seat=0, on_timeout="forfeit", **clock)
    live = players[0].create(bots=["easy"], first_seat=0, turn_seconds=600, reserve_seconds=300)
    offer = players[1].create(visibility="public", **clock)
    ends_at = (datetime.now(UTC) + timedelta(days=3)).isoformat()
    players[0].post("/me/vacation", {"ends_at": ends_at}).raise_for_status()
    page = sign_in(new_page(viewport=PHONE, locale=language), players[0])
    paths = {
        "home": "/",
        "new": "/new-match",
        "lobby": "/lobby?pace=slow",
        "invitation": f"/join/{offer['join_code']}",
        "stopped": f"/matches/{match['id']}",
        "live": f"/matches/{live['id']}",
        "vacation": "/settings/vacation",
    }
    faults = {}
    for name, path in paths.items():
        page.goto(path)
        expect(page.locator("html")).to_have_attribute("lang", language)
        if name == "new":
            page.locator("[value=own]").check()
        screenshot(page, f"clocks-{name}-{language}")
        faults[name] = layout_faults(page)
    players[1].post(f"/matches/{offer['id']}/leave").raise_for_status()
    assert not any(faults.values()), faults
