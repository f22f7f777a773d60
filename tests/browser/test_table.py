import uuid

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.support.server import PASSWORD, wait_for

PHONE = {"viewport": {"width": 360, "height": 640}}
CALM = {**PHONE, "reduced_motion": "reduce"}
BOT = {"bots": ["normal"], "first_seat": 0}
COUNT_FLIGHTS = """
    window.flights = 0;
    new MutationObserver(() => (flights += document.querySelectorAll(".flying").length))
        .observe(document.body, { childList: true });
"""


def submit_account(page, username):
    page.locator("[name=username]").fill(username)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")


def sit(page, player, match):
    page.goto(f"/login?next=/matches/{match['id']}")
    submit_account(page, player.username)
    expect(page.locator("#board")).to_be_visible()
    page.wait_for_load_state()
    return page


def choose_all_of_one_animal(page):
    animal = page.locator("#hand-1").get_attribute("value")
    for box in page.locator(f'[name=hand][value="{animal}"]').all():
        box.check()


def play_by_touch(page):
    choose_all_of_one_animal(page)
    page.locator("#play").click()


def tab_to(page, name):
    for _ in range(40):
        if page.evaluate("document.activeElement.id") == name:
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {name}")


def play_by_keyboard(page):
    tab_to(page, "hand-1")
    page.keyboard.press("Space")
    tab_to(page, "play")
    page.keyboard.press("Enter")


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [fault for fault in found if fault["impact"] in ("serious", "critical")]


def test_two_newcomers_meet_by_a_link_and_finish_a_match_one_by_keyboard(new_page, screenshot):
    host, guest = new_page(**CALM), new_page(reduced_motion="reduce")
    host.goto("/signup")
    submit_account(host, f"host-{uuid.uuid4().hex[:6]}")
    host.get_by_role("button", name="Play a friend").click()
    guest.goto(host.locator("#join-link").input_value())
    guest.locator('main a[href^="/signup"]').press("Enter")
    submit_account(guest, f"guest-{uuid.uuid4().hex[:6]}")

    turn = 1
    while True:
        for page in (host, guest):
            expect(page.locator("#board")).to_have_attribute("data-turn", str(turn))
        if host.locator(".ending").count():
            break
        if host.locator("#play").count():
            play_by_touch(host)
        else:
            play_by_keyboard(guest)
        turn += 1

    expect(guest.locator("#status")).to_be_focused()
    assert host.locator(".ranking").inner_text() == guest.locator(".ranking").inner_text()
    assert serious_faults(host) == []
    screenshot(host, "table-ending")
    host.locator("#rematch").click()
    guest.get_by_role("button", name="Go to the rematch").press("Enter")
    for page in (host, guest):
        expect(page.locator("#board")).to_have_attribute("data-turn", "1")


@pytest.mark.parametrize("by", ["key", "pointer"])
def test_a_refresh_in_the_middle_of_a_press_does_not_lose_it(server, new_page, by):
    player = server.player()
    page = new_page(service_workers="block", **CALM)
    page.route("**/ticket", lambda route: None)  # never answered, so nothing else refreshes it
    page.clock.install()
    sit(page, player, player.create(**BOT))
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 10"))
    card = page.locator("#hand-1")
    card.hover(), card.focus()
    page.evaluate("window.first = document.getElementById('board')")

    page.keyboard.down("Space") if by == "key" else page.mouse.down()
    with page.expect_request_finished(lambda request: "/board" in request.url):
        page.evaluate("document.body.dispatchEvent(new Event('kariba:changed'))")
    page.wait_for_timeout(300)  # time enough to replace the board, while the page's clock stands
    page.keyboard.up("Space") if by == "key" else page.mouse.up()

    page.clock.resume()
    wait_for(lambda: page.evaluate("!first.isConnected"))
    expect(card).to_be_checked()


def test_a_move_can_be_made_with_javascript_off(server, new_page):
    player = server.player()
    match = player.create(**BOT)
    page = sit(new_page(java_script_enabled=False, **CALM), player, match)
    play_by_touch(page)
    expect(page.locator("#news")).to_contain_text("You played")
    assert player.events(match, "move_played")[0]["animal"] == match["game"]["hand"][0]


def test_the_hard_bots_reply_arrives_by_itself(server, new_page):
    player = server.player()
    page = sit(new_page(**CALM), player, player.create(bots=["hard"], first_seat=0))
    play_by_touch(page)
    expect(page.locator("#board")).to_have_attribute("data-turn", "3")
    expect(page.locator("#moves > li").first).to_contain_text("Hard bot played")
    expect(page.locator("#status")).to_contain_text("Your turn")


def test_four_seats_with_open_cards_fit_a_phone(server, new_page, screenshot):
    player = server.player()
    match = player.create(players=4, games=3, variant="open_play", bots=["easy"] * 3)
    page = sit(new_page(**CALM), player, match)
    page.locator("#open-1").check()
    parts = page.locator(".player, .pile, .pick, #status, #play").all()
    assert len(parts) == 4 + 8 + 8 + 2
    for part in parts:
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 360]
    assert serious_faults(page) == []
    screenshot(page, "table-four-seats")


def test_choosing_another_animal_lets_the_first_go(server, new_page):
    player = server.player()
    match = player.create(variant="open_play", **BOT)
    page = sit(new_page(**CALM), player, match)
    first = match["game"]["hand"][0]
    page.locator("#hand-1").check()
    page.locator(f'.pick input:not([value="{first}"])').first.check()
    expect(page.locator(".pick :checked")).to_have_count(1)
    expect(page.locator("#play")).to_contain_text("Play 1 ", use_inner_text=True)


def test_a_live_update_keeps_the_choice_and_the_focus(server, new_page):
    match, (first, second) = server.match(first_seat=0)
    page = sit(new_page(**CALM), first, match)
    page.locator("#hand-2").check()
    seq = second.post(f"/matches/{match['id']}/abort").raise_for_status().json()["seq"]
    expect(page.locator("#board")).to_have_attribute("data-seq", str(seq))
    expect(page.locator("#hand-2")).to_be_checked()
    expect(page.locator("#hand-2")).to_be_focused()


def test_a_move_whose_answer_is_dropped_is_made_once(server, new_page, bad_connection):
    player = server.player()
    match = player.create(**BOT)
    page = sit(new_page(**CALM), player, match)

    def drop_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/move", drop_the_answer)
    play_by_touch(page)
    expect(page.locator("#connection")).to_contain_text("will be sent again")
    page.unroute_all(behavior="wait")
    expect(page.locator("#news")).to_contain_text("You played")
    expect(page.locator("#connection")).to_be_empty()
    assert [move["seat"] for move in player.events(match, "move_played")] == [0, 1]


def test_a_move_is_spoken_and_seen_and_flies_unless_motion_is_reduced(server, new_page):
    match, (first, second) = server.match(first_seat=0)
    lively, calm = (sit(new_page(**options), second, match) for options in (PHONE, CALM))
    for page in (lively, calm):
        page.evaluate(f"() => {{ {COUNT_FLIGHTS} }}")
    view = first.move(match, match["legal_moves"][0]).json()
    for page in (lively, calm):
        expect(page.locator("#spoken")).to_contain_text(f"{first.username} played 1 ")
        expect(page.locator("#spoken")).to_contain_text("Your turn")
        expect(page.locator(".acting")).to_have_count(0)
        piles = [int(pile.get_attribute("data-count")) for pile in page.locator(".pile").all()]
        assert piles == view["game"]["waterhole"]
    assert lively.evaluate("flights") > 0 == calm.evaluate("flights")
    wait_for(lambda: second.view(match)["seen_seq"] == view["seq"])


@pytest.mark.parametrize("language", ["en", "bg"])
def test_offline_the_word_about_an_unsent_move_can_be_read(
    server, new_page, language, bad_connection, screenshot
):
    match, (first, _) = server.match(first_seat=0)
    page = sit(new_page(**CALM, locale=language), first, match)
    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator("#play")).to_be_in_viewport(ratio=1)
    play_by_touch(page)
    expect(page.locator("#connection")).not_to_be_empty()
    screenshot(page, f"unsent-{language}")
    assert layout_faults(page) == []
    expect(page.locator("#offline")).to_be_hidden()
