from itertools import islice

from playwright.sync_api import expect

from tests.support.backups import run
from tests.support.server import PASSWORD, Server, moves_of


def test_an_open_table_goes_back_with_a_restore_and_follows_the_new_play(
    new_page, bad_connection, allowed_errors, tmp_path
):
    allowed_errors.append("status of 503")  # which a request may get until the restore ends
    with Server(tmp_path) as site:
        match, players = site.match()
        page = new_page(base_url=site.url, reduced_motion="reduce")
        page.goto(f"/login?next=/matches/{match['id']}")
        page.locator("[name=username]").fill(players[0].username)
        page.locator("[name=password]").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.locator("body[data-live] #board")).to_be_visible()

        def expect_the_match_as_it_is():
            seq = str(players[0].view(match)["seq"])
            expect(page.locator("body[data-live] #board")).to_have_attribute("data-seq", seq)

        run(site, "backup", "file")
        list(islice(moves_of(match, players), 4))
        expect_the_match_as_it_is()
        run(site, "restore", "file", "--replace")
        expect_the_match_as_it_is()
        next(moves_of(match, players))
        expect_the_match_as_it_is()
        page.close()
