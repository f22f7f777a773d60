"""A club's league from its making to its end, and a cross table for twelve, on phones."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.layout import layout_faults
from tests.browser.test_table import CALM, play_by_touch, submit_account
from tests.support.browsing import sign_in


@pytest.fixture
def allowed_errors():
    """The visitor's 404, and a page's check for news that going elsewhere cuts short."""
    return [r"404 .*/tournaments/join/", r"^htmx:(afterRequest|sendAbort|sendError)"]


def made(answer):
    return answer.raise_for_status().json()


def resign_to_the_earlier(players, path, spared=0):
    """Each running match is resigned by whoever comes later in `players`, but for the `spared`."""
    for match in made(players[0].get(f"{path}/matches", limit=100))["results"][spared:]:
        seated = {seat["username"] for seat in match["seats"]}
        loser = next(each for each in reversed(players) if each.username in seated)
        made(loser.post(f"/matches/{match['id']}/resign"))


def test_an_organiser_who_does_not_play_runs_a_club_league_for_five(server, new_page, screenshot):
    def look(page, name):
        screenshot(page, f"league-story-{name}")
        assert layout_faults(page) == []

    chair, *players = (server.player() for _ in range(6))
    club = made(chair.post("/clubs", {"name": "Sunday Mice"}))
    for player in players:
        made(player.post(f"/clubs/{club['id']}/join", {"code": club["join_code"]}))
    organiser, member = new_page(**CALM, locale="en"), new_page(**CALM, locale="bg")
    sign_in(organiser, chair).goto(f"/clubs/{club['id']}")
    organiser.locator("#new-tournament").click()
    organiser.locator("[name=name]").fill("Winter league")
    organiser.get_by_label("A week", exact=True).check()
    expect(organiser.locator("#demands")).to_contain_text("6 days")
    look(organiser, "new")  # which unfolds the options
    organiser.locator("[name=repeat]").check()
    organiser.locator("#create").click()
    link, path = organiser.locator("#join-link").input_value(), urlsplit(organiser.url).path

    assert member.goto(link).status == 404  # a club's link shows a visitor nothing
    member.locator("#sign-in-to-tournament").click()
    submit_account(member, players[0].username)
    expect(member.locator("#demands")).to_contain_text("на ден")
    member.locator("#join-tournament").click()
    expect(member.locator("#players")).to_contain_text(players[0].username)
    for player in players[1:]:
        made(player.post(f"{path}/join"))
    organiser.reload()
    look(organiser, "open")
    organiser.locator("#start-tournament").click()
    expect(organiser.locator("#standings tbody tr")).to_have_count(5)
    expect(organiser.locator("#mine")).to_have_count(0)

    expect(member.locator("#mine li")).to_have_count(4, timeout=30_000)  # with no reload
    look(member, "running")
    member.locator("#mine a").first.click()  # first seats are shared, so it is their turn
    expect(member.locator("#in-tournament")).to_contain_text("Winter league")
    play_by_touch(member)
    expect(member.locator("#board")).to_have_attribute("data-turn", "2")
    expect(member.locator("#give-time, #offer-abort")).to_have_count(0)

    resign_to_the_earlier(players, path)
    expect(organiser.locator("#winners")).to_contain_text(players[0].username, timeout=60_000)
    expect(organiser.locator("#standings td b")).to_have_text(["4", "3", "2", "1", "0"])
    look(organiser, "finished")
    organiser.locator("#next-season").click()
    expect(organiser.locator("#seasons")).to_contain_text(players[0].username)
    member.goto(f"/users/{players[0].username}")
    expect(member.locator("#tournament-results")).to_contain_text("Winter league")
    look(member, "profile")


def test_a_cross_table_for_twelve_fits_a_phone_without_scrolling(server, new_page, screenshot):
    players = [server.player() for _ in range(12)]
    held = made(players[0].post("/tournaments", {"name": "The twelve", "format": "round_robin"}))
    path = f"/tournaments/{held['id']}"
    for player in players:
        made(player.post(f"{path}/join", {"code": held["join_code"]}))
    made(players[0].post(f"{path}/start"))
    page = sign_in(new_page(**CALM, locale="bg"), players[3])
    page.goto(path)
    expect(page.locator(".cross td a")).to_have_count(132, timeout=60_000)
    resign_to_the_earlier(players, path, spared=46)
    page.reload()
    expect(page.locator(".cross .win")).to_have_count(20)
    screenshot(page, "cross-table-of-twelve")
    assert page.locator(".cross").evaluate("it => it.scrollWidth <= it.clientWidth")
    assert layout_faults(page) == []
