"""No page at or around the table is a dead end, or goes on saying what has stopped being true."""

import pytest
from playwright.sync_api import expect

from games.ratings.weekly_limit import MATCHES_A_WEEK
from tests.support.browsing import sign_in
from tests.support.server import PASSWORD

PHONE = {"viewport": {"width": 360, "height": 640}, "reduced_motion": "reduce"}
COUNT_ANIMATIONS = """
    window.animations = 0;
    const { animate } = Element.prototype;
    Element.prototype.animate = function (...given) {
      window.animations++;
      return animate.apply(this, given);
    };
"""


def path(match):
    return f"/matches/{match['id']}"


@pytest.fixture
def visit(new_page):
    def visit(player, match):
        page = sign_in(new_page(**PHONE), player)
        page.goto(path(match))
        expect(page.locator("body")).to_have_attribute("data-live", "open")
        return page

    return visit


def submit_account(page, player):
    page.fill("[name=username]", player.username)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")


def move(player, match):
    player.move(match, player.view(match)["legal_moves"][0]).raise_for_status()


def test_no_moves_are_acted_out_before_the_result_of_a_match_that_is_over(server, new_page):
    match, (ana, bobo) = server.match(first_seat=0)
    move(ana, match)
    ana.post(f"{path(match)}/resign").raise_for_status()
    page = sign_in(new_page(viewport=PHONE["viewport"]), bobo)
    page.add_init_script(COUNT_ANIMATIONS)
    with page.expect_response("**/seen"):  # sent once all acting is done
        page.goto(path(match))
    expect(page.locator("#reason")).to_have_text(f"{ana.username} resigned.")
    assert page.evaluate("window.animations") == 0


def test_an_offer_is_declined_and_the_other_table_says_so(server, visit):
    match, (ana, bobo) = server.match(first_seat=0)
    offering, asked = visit(ana, match), visit(bobo, match)
    offering.locator("#offer-abort").click()
    asked.locator("#to-offer").click()
    asked.get_by_role("button", name="Decline").click()
    expect(offering.locator("#notes")).to_contain_text(f"{bobo.username} declined")
    expect(offering.locator("#spoken")).to_contain_text("declined")
    move(ana, match)
    expect(offering.locator("#notes")).to_have_count(0)


def test_a_gift_of_time_is_told_until_its_turn_is_over(server, visit):
    match, (ana, bobo) = server.match(first_seat=0)
    page = visit(bobo, match)
    page.locator("#give-time").click()
    expect(page.locator("#notes")).to_contain_text("You added 2 days")
    expect(page.locator("#notes")).to_be_in_viewport()
    move(ana, match)
    expect(page.locator("#status")).to_contain_text("Your turn")
    expect(page.locator("#notes, main > .note:not(:empty)")).to_have_count(0)


@pytest.mark.parametrize("visibility", ["private", "public"])
def test_a_removed_guest_is_told_and_keeps_no_chat(
    server, visit, screenshot, allowed_errors, visibility
):
    host, guest = server.player(), server.player()
    match = host.create(players=3, visibility=visibility)
    guest.join(match).raise_for_status()
    page = visit(guest, match)
    expect(page.locator("#chat-form")).to_be_visible()
    host.post(f"{path(match)}/remove", {"username": guest.username}).raise_for_status()
    expect(page.locator("#no-seat")).to_contain_text("The host removed you")
    expect(page.locator("#no-seat")).to_be_in_viewport()
    expect(page.locator("#chat, #join")).to_have_count(0)
    screenshot(page, f"room-removed-{visibility}")
    # The chat may have asked once more, before the page was replaced.
    allowed_errors.append("404.*/chat$")


def test_a_match_that_turns_unrated_says_so_before_and_after(server, new_page, screenshot):
    host, guest = server.player(), server.player()
    for _ in range(MATCHES_A_WEEK):
        guest.join(host.create(rated=True)).raise_for_status()
    match = host.create(rated=True, visibility="public")
    page = new_page(**PHONE)
    page.goto(match["join_url"])
    page.get_by_role("link", name="I have an account").click()
    submit_account(page, guest)
    expect(page.locator("#unrated")).to_contain_text("will not be rated")
    screenshot(page, "room-unrated")
    page.goto("/lobby")
    expect(page.locator(f"#match-{match['id']}")).to_contain_text("Not rated with you")
    page.goto(path(match))
    expect(page.locator("#unrated")).to_be_in_viewport()
    page.locator("#join").click()
    expect(page.locator("#notes")).to_contain_text("This match is not rated")
    host.post(f"{path(match)}/resign").raise_for_status()
    expect(page.locator(".ending")).to_contain_text("A rematch now would not be rated")
    screenshot(page, "table-unrated")


def test_a_rematch_that_was_called_off_can_be_offered_again(server, visit):
    match, (ana, bobo) = server.match()
    bobo.post(f"{path(match)}/resign").raise_for_status()
    first = bobo.post(f"{path(match)}/rematch").raise_for_status().json()
    page = visit(ana, match)
    expect(page.locator("#rematch")).to_have_text("Go to the rematch")
    bobo.post(f"{path(first)}/leave").raise_for_status()
    expect(page.locator(".ending")).to_contain_text("The rematch was called off")
    page.get_by_role("button", name="Rematch", exact=True).click()
    expect(page.locator(".chairs")).to_contain_text("Invited, no answer yet")
    assert page.url.endswith(ana.view(match)["rematch_id"])
    assert first["id"] not in page.url


def test_next_match_leads_through_the_bots_and_back_to_people(server, visit, screenshot):
    match, (ana, _) = server.match(first_seat=0)
    first, second = (ana.create(bots=["easy"], first_seat=0) for _ in range(2))
    page = visit(ana, match)
    screenshot(page, "table-next-match")
    for expected in (first, second, match):
        expect(page.locator("#next-match")).to_be_in_viewport(ratio=0.99)
        page.locator("#next-match").click()
        expect(page.locator("#board")).to_have_attribute("data-url", path(expected))


def test_a_scrolled_waiting_room_starts_with_the_board_on_screen(server, visit):
    host, guest = server.player(), server.player()
    match = host.create()
    page = visit(host, match)
    page.locator("#chat-form").hover()  # which scrolls to it
    assert page.evaluate("scrollY") > 300
    guest.join(match).raise_for_status()
    expect(page.locator("#board")).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator(".players")).to_be_in_viewport(ratio=0.99)


def test_bots_of_different_levels_are_seated_and_named(server, visit, screenshot):
    host = server.player()
    page = visit(host, host.create(players=3, first_seat=0))
    page.locator("#bot-level").select_option("hard")
    page.get_by_role("button", name="Add one bot").click()
    expect(page.locator(".chairs")).to_contain_text("Hard bot")
    page.locator("#bot-level").select_option("easy")
    page.locator("#fill").click()
    expect(page.locator(".player .name")).to_have_text(["You", "Easy bot", "Hard bot"])


def test_the_table_says_when_it_is_offline_and_catches_up(
    server, visit, bad_connection, screenshot
):
    match, (ana, bobo) = server.match(first_seat=0)
    page = visit(bobo, match)
    page.context.set_offline(True)
    expect(page.locator("#offline")).to_contain_text("No connection")
    expect(page.locator("#status time")).to_be_hidden()
    screenshot(page, "table-offline")
    move(ana, match)
    page.context.set_offline(False)
    expect(page.locator("#status")).to_contain_text("Your turn")
    expect(page.locator("#offline")).to_be_empty()


def test_a_server_out_of_reach_counts_as_being_offline(server, new_page, bad_connection):
    match, (ana, _) = server.match()
    page = sign_in(new_page(service_workers="block", **PHONE), ana)
    page.route("**/ticket", lambda route: route.abort())
    page.goto(path(match))
    expect(page.locator("#offline")).to_contain_text("No connection")
    page.unroute("**/ticket")
    expect(page.locator("#offline")).to_be_empty()


def test_an_old_invitation_leads_through_signing_in_to_the_table(server, new_page, console_errors):
    match, (ana, bobo) = server.match()
    page = new_page(**PHONE)
    page.goto("/join/AAA-AAA-AAA")
    for_no_match = page.locator("main").inner_text()
    page.goto(match["join_url"])
    assert page.locator("main").inner_text() == for_no_match
    assert match["id"] not in page.content()
    assert ana.username not in page.content()
    page.locator("#sign-in-to-match").click()
    submit_account(page, bobo)
    expect(page.locator("#board")).to_have_attribute("data-url", path(match))
    assert ["404" in console_errors.pop() for _ in range(2)] == [True, True]


def test_a_new_message_shows_by_the_chat_link_and_covers_nothing(server, visit, screenshot):
    match, (ana, bobo) = server.match(first_seat=0)
    page = visit(ana, match)
    bobo.post(f"{path(match)}/messages", {"text": "Good luck!"}).raise_for_status()
    badge = page.locator("#to-chat #chat-unread")
    expect(badge).to_be_in_viewport(ratio=0.99)
    screenshot(page, "table-unread")
    header = page.locator("header").bounding_box()
    assert badge.bounding_box()["y"] > header["y"] + header["height"]
    badge.click()
    expect(badge).to_be_hidden()
