import re

from playwright.sync_api import expect

from tests.support.server import PASSWORD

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
