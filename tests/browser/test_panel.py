from itertools import islice

import pytest
from playwright.sync_api import expect

from tests.support.chat import chat_of
from tests.support.second_factor import App
from tests.support.server import PASSWORD, moves_of

INSULT = "<b>You</b> play like a mouse <img src=x onerror=alert(1)>"
REASON = "Insults in the chat"
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 700}


@pytest.fixture
def offender(server):
    """Reported for a message in a match that is under way."""
    match, (reporter, rude) = server.match()
    list(islice(moves_of(match, [reporter, rude]), 8))
    reporter.post(chat_of(match), {"text": "Good luck!"}).raise_for_status()
    message = rude.post(chat_of(match), {"text": INSULT}).raise_for_status().json()
    report = {"username": rude.username, "reason": "abuse", "message": message["id"]}
    reporter.post("/reports", {**report, "text": "Not for the first time."}).raise_for_status()
    return rude


@pytest.fixture
def page(server, new_page):
    """An operator, made as the manual says, who has just signed in for the first time."""
    server.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    made = server.command("createsuperuser", "--noinput", "--username", "warden")
    del server.env["DJANGO_SUPERUSER_PASSWORD"]
    assert made.returncode == 0, made.stderr
    page = new_page(viewport=DESKTOP, color_scheme="dark")
    page.goto("/admin/")
    page.get_by_label("Name or email address").fill("warden")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    return page


@pytest.fixture
def look(page, screenshot):
    """At both widths. Nothing may stick out of a phone's screen."""

    def at(name):
        page.wait_for_load_state()
        page.set_viewport_size(PHONE)
        screenshot(page, f"panel-{name}-phone")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name
        page.set_viewport_size(DESKTOP)
        screenshot(page, f"panel-{name}")

    return at


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def set_up_second_factor(page):
    app = App(page.locator("code").inner_text())
    page.get_by_label("The code that the app shows").fill(app.code())
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Turn on")
    expect(page.get_by_text("Keep these recovery codes")).to_be_visible()
    page.get_by_role("link", name="Continue").click()


def test_a_moderator_suspends_a_reported_player_and_takes_it_back(offender, page, look):
    expect(page.get_by_role("heading", name="Second factor")).to_be_visible()
    look("second-factor")
    set_up_second_factor(page)
    look("queue")

    page.get_by_role("link", name=offender.username).click()
    press(page, "Claim")
    expect(page.get_by_text("You have claimed this case")).to_be_visible()
    expect(page.locator(".reported .said")).to_have_text(INSULT)
    expect(page.get_by_text("Good luck!")).to_be_visible()

    act = page.locator("section").filter(has=page.get_by_role("heading", name="Act on"))
    act.get_by_label("Action").select_option(label="Suspend")
    act.get_by_label("For").select_option(label="3 days")
    act.get_by_label(f"{offender.username} will read this").fill(REASON)
    act.get_by_label("Private note").fill("Watch their other matches")
    press(page, "Apply")
    expect(page.get_by_role("status")).to_contain_text("suspension")
    refused = offender.get("/matches")
    assert refused.status_code == 403
    assert REASON in refused.json()["detail"]
    look("case")

    sanction = page.get_by_role("row").filter(has_text=REASON)
    sanction.get_by_text("Lift…").click()
    sanction.get_by_label("Reason").fill("They have said sorry")
    press(sanction, "Lift")
    expect(page.get_by_role("status")).to_have_text("Lifted.")
    assert offender.get("/matches").status_code == 200

    finish = page.locator("section").filter(has=page.get_by_role("heading", name="Finish"))
    finish.get_by_label("Reason").fill("Settled")
    press(finish, "Close the case")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("The case is closed.")

    page.get_by_role("link", name="Audit trail").click()
    actions = page.locator("tbody td:nth-child(3) b")
    expect(actions).to_have_text(["Close a case", "Lift a sanction", "Suspend", "Claim a case"])
    look("audit")
    page.get_by_role("link", name="match", exact=True).first.click()
    expect(page.locator(".played")).to_have_count(8)
    look("match")
