import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.server import moves_of
from tests.support.visits import browser_for, sign_in

FAIR = "The secret fits its seal"
PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def finished(server):
    """Its entropy is not ASCII, since the browser must encode it as the server does."""
    ana, bobo = server.player(), server.player()
    match = ana.create(games=2, first_seat=0, variant="open_play", entropy="слон 🐘")
    bobo.join(match).raise_for_status()
    list(moves_of(match, [ana, bobo]))
    return match, ana


@pytest.fixture
def visit(server, new_page, finished):
    def visit(query="", prepare=lambda page: None, of=finished, **options):
        match, player = of
        page = new_page(**options)
        with browser_for(server) as client:
            sign_in(client, player.username, "/sanctions")
            cookies = [
                {"name": n, "value": v, "url": server.url} for n, v in client.cookies.items()
            ]
        page.context.add_cookies(cookies)
        prepare(page)
        page.goto(f"/matches/{match['id']}/replay{query}")
        return page

    return visit


def expect_at(page, place):
    expect(page.locator("#frame h2")).to_have_text(place)


def verdicts(page):
    return page.locator("[data-verdict]:visible")


def test_buttons_keys_and_the_slider_step_through_the_match(visit):
    page = visit()
    page.get_by_role("link", name="Next move").click()
    expect_at(page, "Game 1, move 1")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#replay-voice")).to_contain_text("Game 1, move 2. player-")
    page.get_by_role("slider").fill("9")
    expect_at(page, "Game 1, move 9")
    page.get_by_role("slider").press("ArrowLeft")
    expect_at(page, "Game 1, move 8")
    page.reload()
    expect_at(page, "Game 1, move 8")
    page.get_by_role("link", name="To the end").click()
    expect(page.locator("#frame")).to_contain_text("Game 2 ended")


def test_autoplay_runs_to_the_end_and_stops(visit, finished):
    match, ana = finished
    page = visit(f"?turn={ana.view(match)['turn'] - 3}")
    page.get_by_role("button", name="Play automatically").click()
    expect(page.locator("#frame")).to_contain_text("Game 2 ended")
    expect(page.locator("#autoplay")).to_have_attribute("aria-pressed", "false")


def test_a_frame_that_was_lost_can_be_asked_for_again(visit, bad_connection):
    page = visit(service_workers="block")
    page.route("**/frame?*", lambda route: route.abort())
    page.get_by_role("link", name="Next move").click()
    expect(page.locator("#replay-lost")).to_be_visible()
    page.unroute_all(behavior="wait")
    page.get_by_role("link", name="Next move").click()
    expect_at(page, "Game 1, move 1")
    expect(page.locator("#replay-lost")).to_be_hidden()


def test_it_steps_without_javascript(visit):
    page = visit("?turn=4", java_script_enabled=False)
    page.get_by_role("link", name="Previous move").click()
    expect_at(page, "Game 1, move 3")
    expect(verdicts(page)).to_have_count(0)


def test_the_browser_finds_a_true_shuffle_fair(visit):
    expect(verdicts(visit())).to_contain_text([FAIR, FAIR])


@pytest.mark.parametrize(
    ("tamper", "verdict"),
    [
        (lambda game: game["deck"].reverse(), "The deck is not the one"),
        (lambda game: game.update(secret="00" * 32), "does not fit its seal"),
        (lambda game: game.update(commitment="00" * 32), "does not fit its seal"),
    ],
    ids=["deck", "secret", "commitment"],
)
def test_a_record_that_was_tampered_with_fails_the_check(visit, finished, tamper, verdict):
    match, ana = finished
    record = ana.get(f"/matches/{match['id']}/record").json()
    tamper(record["games"][1])

    def forge(page):
        page.route("**/record", lambda route: route.fulfill(json=record))

    page = visit(prepare=forge, service_workers="block")
    expect(verdicts(page)).to_contain_text([FAIR, verdict])


def test_a_browser_that_cannot_check_says_so(visit):
    page = visit(prepare=lambda page: page.add_init_script("delete Crypto.prototype.subtle"))
    expect(page.get_by_text("only on a secure (https) address")).to_be_visible()
    expect(verdicts(page)).to_have_count(0)


@pytest.mark.parametrize(("theme", "locale"), [("light", "en"), ("dark", "bg")])
def test_whole_and_cut_short_replays_fit_a_phone_and_pass_axe(
    visit, server, finished, screenshot, theme, locale
):
    ana = finished[1]
    cut = ana.create(players=4, bots=["easy"] * 3, first_seat=0, variant="open_play")
    for _ in range(3):
        ana.move(cut, ana.view(cut)["legal_moves"][-1]).raise_for_status()
    ana.post(f"/matches/{cut['id']}/resign").raise_for_status()
    chase = next(move for move in ana.events(finished[0], "move_played") if move["captured"])
    for name, of, turn in [("whole", finished, chase["turn"]), ("cut", (cut, ana), 11)]:
        page = visit(f"?turn={turn}", of=of, viewport=PHONE, color_scheme=theme, locale=locale)
        screenshot(page, f"replay-{name}-{theme}-phone")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []
        page.set_viewport_size(DESKTOP)
        screenshot(page, f"replay-{name}-{theme}-desktop")
        page.close()
