import re
from itertools import islice

import pytest
from playwright.sync_api import expect

from tests.support.chat import chat_of
from tests.support.second_factor import App
from tests.support.server import PASSWORD, Server, moves_of

INSULT = "<b>You</b> play like a mouse <img src=x onerror=alert(1)>"
REASON = "Insults in the chat"
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 700}


@pytest.fixture
def server(tmp_path):
    """One for each test, since the queue and the audit trail show all that a site has seen."""
    with Server(tmp_path) as running:
        yield running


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
    return signed_in(server, new_page(viewport=DESKTOP, color_scheme="dark"), "warden")


def signed_in(server, page, name):
    """An operator, made as the manual says, who has just signed in for the first time."""
    server.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    made = server.command("createsuperuser", "--noinput", "--username", name)
    del server.env["DJANGO_SUPERUSER_PASSWORD"]
    assert made.returncode == 0, made.stderr
    page.goto("/admin/")
    page.get_by_label("Name or email address").fill(name)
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
    act.get_by_role("combobox", name="For", exact=True).select_option(label="3 days")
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
    page.get_by_label("Action").select_option(label="Suspend")
    with page.expect_download() as download:
        press(page, "Export as CSV")
    _, row = download.value.path().read_text(encoding="utf-8").splitlines()
    assert '"suspension for 3 days","warden"' in row
    page.get_by_role("link", name="match", exact=True).first.click()
    expect(page.locator(".played")).to_have_count(8)
    look("match")


ADVERT = "Cheap watches at example.org"
NARROW = {"width": 360, "height": 740}
BUSY_MS = 90_000  # for the server to go through all of the spammer's matches
LONG_NAME = "W" * 30
# A checkbox is pressed by its label. A wide table may scroll in its box, and nothing else may.
UNFIT_FOR_A_THUMB = """() => {
  const shown = (selector) => [...document.querySelectorAll(selector)].filter(
    (each) => each.checkVisibility() && !each.closest(".skip-to-content-link"));
  const small = shown("a, button, select, textarea, summary, input").filter((each) => {
    const box = (each.type === "checkbox" && each.closest("label") || each).getBoundingClientRect();
    return Math.min(box.width, box.height) < 43.5;
  });
  const clipped = shown("html, #header, #content, .module:not(.wide), .banner").filter(
    (each) => each.scrollWidth > each.clientWidth + 1);
  return [...small, ...clipped].map((each) => each.outerHTML.slice(0, 120));
}"""


class Thumb:
    """Counts taps, and checks each page that it is shown."""

    def __init__(self, page, screenshot):
        self.page, self.screenshot, self.taps = page, screenshot, 0

    def tap(self, role, name):
        self.taps += 1
        self.page.get_by_role(role, name=name).first.tap()

    def type(self, label, text):
        self.taps += 1
        self.page.get_by_label(label).fill(text)

    def look(self, name, heading):
        expect(self.page.locator("h1")).to_contain_text(heading)
        self.page.wait_for_load_state()
        self.screenshot(self.page, f"thumb-{name}")
        assert self.page.evaluate(UNFIT_FOR_A_THUMB) == [], name


@pytest.fixture
def spam(server):
    """One account, with 30 open offers, four invitations with an advert, and a thrown match."""
    spammer, guests = server.player(), [server.player() for _ in range(4)]
    aged = (  # past the lower caps of a new account, and the charts are to be counted afresh
        "import datetime; from accounts.models import User; "
        f"user = User.objects.named('{spammer.username}'); user.username = '{LONG_NAME}'; "
        "user.joined_at -= datetime.timedelta(days=8); user.save(); "
        "from kariba_site.moderation.models import DailyActivity; "
        "DailyActivity.objects.all().delete()"
    )
    assert server.command("shell", "--no-imports", "--command", aged).returncode == 0
    thrown = spammer.create(rated=True)
    guests[0].join(thrown).raise_for_status()
    spammer.post(chat_of(thrown), {"text": ADVERT}).raise_for_status()
    spammer.post(f"/matches/{thrown['id']}/resign").raise_for_status()
    offers = {spammer.create(visibility="public")["id"] for _ in range(30)}
    for guest in guests:
        invitation = spammer.create(invite=[guest.username])
        spammer.post(chat_of(invitation), {"text": ADVERT}).raise_for_status()
    about = {"username": LONG_NAME, "reason": "spam", "match": thrown["id"]}
    guests[0].post("/reports", about).raise_for_status()

    def traces():
        lobby = guests[0].get("/lobby", limit=100).json()["results"]
        waiting = (each.get("/matches", status="waiting").json()["results"] for each in guests)
        return {
            "account": spammer.get("/matches").status_code == 200,
            "offers": len(offers & {each["id"] for each in lobby}),
            "invitations": sum(map(len, waiting)),
            "advert": ADVERT in guests[0].get(chat_of(thrown)).text,
            "rating": guests[0].get(f"/users/{guests[0].username}").json()["rating"]["value"],
        }

    return traces


def test_on_a_phone_a_spammer_is_gone_in_under_ten_taps_and_then_restored(
    server, new_page, spam, screenshot
):
    page = signed_in(server, new_page(viewport=NARROW, is_mobile=True, has_touch=True), "keeper")
    set_up_second_factor(page)
    thumb = Thumb(page, screenshot)
    before = {"account": True, "offers": 30, "invitations": 4, "advert": True, "rating": 1605}
    gone = {"account": False, "offers": 0, "invitations": 0, "advert": False}
    assert spam() == before

    def clear_up(*final):
        thumb.taps = 0
        thumb.look("front", "What needs you")
        thumb.tap("link", LONG_NAME)
        thumb.look("case", "Report about")
        thumb.tap("link", "Clear up after")
        for choice in final:
            thumb.tap("checkbox", choice)
        thumb.look("choose", "Clear up")
        thumb.tap("button", "Preview")
        thumb.look("preview", "preview")
        thumb.type("will read this", "Spam")
        thumb.tap("button", "Clear up")
        page.wait_for_url(re.compile(r"/clear-ups/[-\w]{36}/"), timeout=BUSY_MS)
        thumb.look("working", "Clear-up")
        expect(page.get_by_role("heading", name="Finished")).to_be_visible(timeout=BUSY_MS)
        assert thumb.taps < 10

    def undo():
        thumb.type("will read this", "The wrong person")
        thumb.tap("button", "Undo")
        expect(page.get_by_text("5 undone")).to_be_visible(timeout=BUSY_MS)
        thumb.look("undone", "Clear-up")
        thumb.tap("link", "Back to the queue")

    clear_up()
    assert spam() == before | gone
    undo()
    assert spam() == before

    clear_up("Call off", "Annul")
    expect(page.get_by_text("34 done")).to_be_visible()
    assert spam() == gone | {"rating": 1500}
    undo()
    assert spam() == gone | {"account": True, "advert": True, "rating": 1500}

    thumb.look("front-at-last", "What needs you")
    sign_ups = page.get_by_role("img", name="Sign-ups by day")
    expect(sign_ups.locator("rect:not([height='0'])")).not_to_have_count(0)
    for section in page.locator(".sections a").all_inner_texts()[1:]:
        thumb.tap("link", section)
        thumb.look(section.lower().replace(" ", "-"), section)
    page.goto(f"/admin/matches/?player={LONG_NAME}")
    thumb.tap("button", "Tick all")
    thumb.tap("button", "Preview")
    expect(page.get_by_text("does not fit 35 of the matches")).to_be_visible()
    page.go_back()
    page.locator("tbody a").first.tap()
    thumb.look("match", "Match")
    thumb.tap("link", LONG_NAME)
    thumb.look("person", LONG_NAME)
    thumb.type("How you know that it is them", "They rang me")
    thumb.tap("button", "Issue a reset link")
    thumb.look("reset-link", "A reset link")
    link = page.locator("code").inner_text()
    page.goto(link)
    expect(page.get_by_role("heading", name="Choose a new password")).to_be_visible()
    assert link.rpartition(".")[2] not in server.log
