from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.browsing import OFFLINE, sign_in
from tests.support.programs import need
from tests.support.server import wait_for

COUNT_CHANGES = """() => {
    window.changes = 0;
    document.body.addEventListener("kariba:changed", () => window.changes++);
}"""
SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def waiting(server, new_page):
    """The page of a player who waits for their turn, and the move that gives it to them."""
    match, (mover, waiter) = server.match(first_seat=0)
    page = sign_in(new_page(), waiter, "/rules")
    expect(page.locator("body")).to_have_attribute("data-live", "open")
    return page, lambda: mover.move(match, mover.view(match)["legal_moves"][0]).raise_for_status()


def expect_one_turn(page):
    expect(page.locator("#my-turns")).to_have_text("1")
    assert page.title().startswith("(1) ")


def test_a_turn_reaches_the_title_of_any_page(waiting):
    page, move = waiting
    page.evaluate(COUNT_CHANGES)
    move()
    expect_one_turn(page)
    assert page.evaluate("window.changes") >= 1


def test_a_hidden_tab_lets_its_stream_go_and_catches_up_when_it_wakes(waiting):
    page, move = waiting
    page.evaluate(SET_HIDDEN, True)
    expect(page.locator("body")).not_to_have_attribute("data-live", "open")
    move()
    page.evaluate(SET_HIDDEN, False)
    expect_one_turn(page)
    expect(page.locator("body")).to_have_attribute("data-live", "open")


def test_a_tab_catches_up_when_the_network_returns(waiting, bad_connection):
    page, move = waiting
    page.context.set_offline(True)
    move()
    page.context.set_offline(False)
    expect_one_turn(page)


def test_signing_out_in_one_tab_signs_the_others_out(waiting):
    page, _ = waiting
    page.evaluate(SET_HIDDEN, True)  # with no stream, so that only the other tab can tell it
    other = page.context.new_page()
    other.goto("/rules")
    other.get_by_text("Menu").click()
    other.get_by_role("button", name="Sign out").click()
    other.wait_for_url("/")
    expect(page.get_by_role("banner").get_by_role("link", name="Sign in")).to_be_visible()


def test_a_tab_learns_from_its_stream_that_its_session_has_ended(waiting):
    page, move = waiting
    token = next(each["value"] for each in page.context.cookies() if each["name"] == "csrftoken")
    page.request.post("/logout", form={"csrfmiddlewaretoken": token})
    move()
    expect(page.get_by_role("banner").get_by_role("link", name="Sign in")).to_be_visible()


def test_the_worker_keeps_no_page_of_a_players_and_stands_in_for_a_lost_server(
    waiting, server, bad_connection
):
    page, _ = waiting
    page.evaluate("navigator.serviceWorker.ready")
    page.goto("/")
    kept = page.evaluate("""async () => {
        const cache = await caches.open((await caches.keys())[0]);
        return (await cache.keys()).map((request) => new URL(request.url).pathname);
    }""")
    assert [each for each in kept if not each.startswith("/static/")] == ["/offline"]
    server.stop()
    try:
        page.goto("/lobby")
        expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    finally:
        server.start()
    expect(page.get_by_text("Menu")).to_be_visible()  # by itself


def test_a_newer_worker_waits_for_open_tabs_and_its_offline_page_does_not(
    browser, server, tmp_path
):
    # A Chromium that was started with no window puts off updates for three minutes.
    with browser.browser_type.launch_persistent_context(
        tmp_path, executable_path=need("chromium"), args=OFFLINE, base_url=server.url
    ) as context:
        [page] = context.pages
        page.goto("/rules")
        page.evaluate("navigator.serviceWorker.ready")
        with page.expect_navigation():
            page.get_by_role("button", name="Български").click()  # the worker names the language
        page.evaluate("""async () => {
            window.first = navigator.serviceWorker.controller;
            window.registration = await navigator.serviceWorker.ready;
            await registration.update();
        }""")
        wait_for(lambda: page.evaluate("!registration.installing"))
        page.wait_for_timeout(1000)  # time to take over, if it would
        states = page.evaluate("[first.state, registration.waiting?.state]")
        assert states == ["activated", "installed"]
        context.new_cdp_session(page).send("Network.clearBrowserCache")
        server.stop()
        try:
            page.goto("/lobby")
            expect(page.get_by_role("heading", name="Няма връзка")).to_be_visible()
            expect(page.locator("footer")).to_have_css("text-align", "center")
        finally:
            server.start()


def test_a_push_becomes_a_notice(server, new_page):
    page = new_page(permissions=["notifications"])
    devtools, workers = page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", workers.append)
    devtools.send("ServiceWorker.enable")
    page.goto("/rules")
    page.evaluate("navigator.serviceWorker.ready")
    [worker] = wait_for(lambda: page.title() and workers[-1]["registrations"])
    data = '{"title": "Your turn", "body": "<b>", "url": "/", "match": "m", "waiting": 2}'
    push = {"origin": server.url, "registrationId": worker["registrationId"], "data": data}
    shown = """async () => (await (await navigator.serviceWorker.ready).getNotifications())
        .map((notice) => [notice.title, notice.body, notice.data.url])"""

    def notices():
        devtools.send("ServiceWorker.deliverPushMessage", push)
        return page.evaluate(shown)

    assert wait_for(notices) == [["Your turn", "<b>", "/"]]


def test_the_policy_stops_an_inline_script(new_page, console_errors):
    page = new_page()
    page.goto("/rules")
    page.evaluate("""() => document.body.append(
        Object.assign(document.createElement("script"), { text: "window.ran = true" }))""")
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in console_errors.pop()


def test_the_policy_lets_the_api_docs_draw(new_page):
    page = new_page()
    page.goto("/api/v1/docs")
    expect(page.locator(".opblock").first).to_be_visible()


def test_the_policy_lets_consent_end_at_the_app(server, new_page):
    player, home = server.player(), f"http://localhost:{server.port}/healthz"  # another origin
    app = player.post("/me/apps", {"name": "Pocket", "redirect_uris": [home]}).raise_for_status()
    query = {"client_id": app.json()["id"], "redirect_uri": home, "response_type": "code"}
    query |= {"scope": "read", "code_challenge": "c" * 43, "code_challenge_method": "S256"}
    page = sign_in(new_page(), player, f"/oauth/authorize?{urlencode(query)}")
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url(lambda url: url.startswith(f"{home}?code="))
