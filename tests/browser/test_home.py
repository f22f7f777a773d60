import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.support.browsing import sign_in
from tests.support.server import PASSWORD, Server, moves_of
from tests.support.smtp import MailServer, link_in, text_of

PHONE = {"width": 360, "height": 640}


def sign_up(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()


def test_a_newcomer_plays_a_bot_on_the_third_screen(new_page):
    page = new_page(viewport=PHONE)
    page.goto("/")
    page.get_by_role("link", name="Play now").first.click()
    sign_up(page, "newcomer")
    expect(page).to_have_url(re.compile("/matches/"))
    expect(page).to_have_title(re.compile(r"^\(1\)"))


def test_an_invitation_appears_by_itself_and_spares_the_open_options(new_page, server):
    page = new_page(viewport=PHONE)
    page.goto("/signup")
    sign_up(page, "homebody")
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Games").select_option("3")
    server.player().create(invite=["homebody"])
    expect(page.get_by_role("heading", name="Invitations")).to_be_visible()
    expect(page.get_by_label("Games")).to_have_value("3")


def test_a_row_follows_the_match_and_a_vacation_ends_from_home(new_page, server, screenshot):
    match, players = server.match(first_seat=1)
    players[0].post("/me/vacation", {}).raise_for_status()
    page = sign_in(new_page(viewport=PHONE), players[0])
    row = page.locator(f"#match-{match['id']}")
    expect(row).to_contain_text("The cards are dealt.")
    expect(row.get_by_role("img")).to_have_accessible_name("The waterhole is empty")
    move = next(moves_of(match, players))
    expect(row).to_contain_text(f"{players[1].username} played {move['count']} ")
    expect(row).to_contain_text("Your turn")
    expect(row.get_by_role("img")).to_have_accessible_name(re.compile(f"^{move['count']} "))
    screenshot(page, "home-vacation")
    assert layout_faults(page) == []
    page.get_by_role("button", name="I am back").click()
    expect(page.get_by_text("Your clocks run as usual.")).to_be_visible()
    page.get_by_role("button", name="No, thanks").click()
    expect(page.locator("#reach")).to_have_count(0)
    expect(row).to_be_in_viewport()


def test_a_chosen_animal_shows_to_the_other_player(new_page, server):
    match, (first, second) = server.match()
    animal, name = (1, "mouse") if match["seats"][0]["animal"] != 1 else (3, "zebra")
    page = sign_in(new_page(viewport=PHONE), first, "/settings/profile")
    page.get_by_role("radio", name=name).check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    other = sign_in(new_page(viewport=PHONE), second)
    expect(other.locator(f"#match-{match['id']} .face.a{animal}")).to_be_visible()


def test_finding_heeds_filters_that_were_set_but_not_applied(new_page, server):
    host = server.player()
    host.create(visibility="public", games=9, variant="open_play")
    wanted = host.create(visibility="public", games=7, turn_seconds=86400)
    page = sign_in(new_page(viewport=PHONE), server.player(), "/lobby")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Games").select_option("7")
    page.get_by_role("button", name="Find me a match").click()
    expect(page).to_have_url(f"/matches/{wanted['id']}")


def test_a_mistyped_address_is_dropped_by_its_reader_and_corrected(new_page, tmp_path, screenshot):
    typo, address = "anna@example.org", "ana@example.org"
    with MailServer() as smtp, Server(tmp_path, {"EMAIL_URL": smtp.url}) as own:
        page, mailbox = (new_page(viewport=PHONE, base_url=own.url) for _ in range(2))
        page.goto("/signup")
        page.get_by_label("Email address").fill(typo)
        sign_up(page, "ana")
        expect(page.locator("#reach")).to_contain_text(typo)
        mailbox.goto(re.search(r"/verify-email/\S+/not-me", text_of(smtp.wait_for(typo)))[0])
        assert layout_faults(mailbox) == []
        mailbox.get_by_role("button", name="Drop my address").click()
        expect(mailbox.get_by_role("heading", name="Address dropped")).to_be_visible()
        page.reload()
        expect(page.locator("#reach")).to_contain_text("not yours")
        screenshot(page, "home-disowned")
        page.get_by_role("link", name="Correct it").click()
        page.get_by_label("Email address").fill(address)
        page.get_by_label("Your password").fill(PASSWORD)
        page.get_by_role("button", name="Save").click()
        mailbox.goto(urlsplit(link_in(smtp.wait_for(address))).path)
        mailbox.get_by_role("button", name="Yes, confirm it").click()
        expect(mailbox.get_by_role("heading", name="Address confirmed")).to_be_visible()
        page.goto("/")
        expect(page.locator("#reach")).to_have_count(0)
        page.context.close()  # before its server goes


@pytest.mark.parametrize(("turn_seconds", "wait"), [(300, "00:16"), (86400, "01:01")])
def test_home_keeps_the_time_left_fresh_with_no_event(new_page, server, turn_seconds, wait):
    _, (first, _) = server.match(first_seat=0, turn_seconds=turn_seconds)
    page = new_page(viewport=PHONE)
    page.clock.install()
    sign_in(page, first)
    expect(page.locator("body")).to_have_attribute("data-live", "open")
    page.wait_for_load_state()
    left = page.locator(".time-left")
    expect(page.locator(".time-left.danger")).to_have_count(int(turn_seconds == 300))
    left.evaluate("shown => { shown.textContent = 'stale' }")
    page.clock.run_for(wait)
    expect(left).to_contain_text(" left")
