"""Each page, by day and by night. Where screenshots are kept, also wide and in Bulgarian."""

import os
from itertools import islice, product
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.browsing import sign_in
from tests.support.chat import chat_of
from tests.support.server import moves_of

SIZES = {"phone": {"width": 360, "height": 640}, "desktop": {"width": 1280, "height": 800}}
ANALYSIS_MS = 180_000
THEMES = ("light", "dark")
SETTINGS = (
    *("profile", "email", "password", "second-factor", "notifications", "push", "webhooks"),
    *("vacation", "blocks", "tokens", "apps", "export", "erase"),
)
FOR_VISITORS = {
    "front": "/",
    **{name: f"/{name}" for name in ("signup", "login", "forgot-password", "offline")},
    **{name: f"/{name}" for name in ("rules", "terms", "privacy")},
    "invitation": "/join/{code}",
    "not-found": "/nowhere",
    "mail-link": "/verify-email/lapsed",
    "unknown-app": "/oauth/authorize",
}
FOR_PLAYERS = {
    "home": "/",
    **{name: f"/{name}" for name in ("lobby", "inbox", "leaderboard", "settings", "sanctions")},
    **{f"settings-{name}": f"/settings/{name}" for name in SETTINGS},
    "profile": "/users/{rival}",
    "report": "/report?username={rival}",
    "join": "/join/{code}",
    "waiting": "/matches/{waiting}",
    "table": "/matches/{active}",
    "finished": "/matches/{finished}",
    "replay": "/matches/{finished}/replay",
    "analysis": "/matches/{finished}/replay?turn=9",
    "consent": "/oauth/authorize?{consent}",
}
REFUSALS = {"not-found": 404, "mail-link": 400, "unknown-app": 400}


@pytest.fixture(scope="module")
def world(server):
    """A player with a match at each stage, and the blanks of the addresses."""
    finished, players = server.match(visibility="public", rated=True)
    list(moves_of(finished, players))
    player, rival = players
    active = player.create(first_seat=0)
    rival.join(active).raise_for_status()
    list(islice(moves_of(active, players), 6))
    rival.post(chat_of(active), {"text": "Good luck! " + "ha" * 60}).raise_for_status()
    home = "org.example.app:/done"
    app = rival.post("/me/apps", {"name": "Pocket", "redirect_uris": [home]}).raise_for_status()
    consent = {"client_id": app.json()["id"], "redirect_uri": home, "response_type": "code"}
    consent |= {"scope": "read play", "code_challenge": "c" * 43, "code_challenge_method": "S256"}
    return player, {
        "rival": rival.username,
        "code": rival.create(visibility="public")["join_code"],
        "waiting": player.create(players=3)["id"],
        "active": active["id"],
        "finished": finished["id"],
        "consent": urlencode(consent),
    }


@pytest.fixture(scope="module")
def cookies():
    """Of one sign-in, for all the pages."""
    return []


def analyse(page):
    for button in page.locator("#analysis button").all():  # there is none once it is made
        button.click()
    page.locator("#analysis ol").wait_for(timeout=ANALYSIS_MS)


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["html"][:120]) for each in serious for node in each["nodes"]]


@pytest.mark.parametrize("name", [*FOR_VISITORS, *FOR_PLAYERS])
def test_a_page_is_accessible_and_fits_a_phone(
    name, world, cookies, new_page, screenshot, console_errors
):
    player, blanks = world
    options = {"viewport": SIZES["phone"], "reduced_motion": "reduce", "service_workers": "block"}
    keeping = "KARIBA_TEST_SCREENSHOTS" in os.environ
    for language in ("en", "bg") if keeping else ("en",):
        page = new_page(locale=language, **options)
        if name in FOR_PLAYERS:
            cookies[:] = cookies or sign_in(page, player).context.cookies()
            page.context.add_cookies(cookies)
        answer = page.goto((FOR_VISITORS | FOR_PLAYERS)[name].format(**blanks))
        assert answer.status == REFUSALS.get(name, 200)
        if name == "analysis":
            analyse(page)
        if name in REFUSALS:
            assert str(answer.status) in console_errors.pop(0)
        for size, theme in product(SIZES if keeping else ["phone"], THEMES):
            page.set_viewport_size(SIZES[size])
            page.emulate_media(color_scheme=theme)
            screenshot(page, f"{name}-{language}-{size}-{theme}")
            assert page.evaluate("document.documentElement.scrollWidth") <= SIZES[size]["width"]
            if (language, size) == ("en", "phone"):
                assert serious_faults(page) == [], theme
        page.close()
