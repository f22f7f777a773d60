"""An app on another origin signs someone in from a popup, which must keep its opener."""

import re
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.receiver import Receiver
from tests.support.server import PASSWORD, wait_for

# As libraries do it: the page that the popup ends on hands its address to the opener.
APP = b"""<!doctype html><title>App</title><output></output><script>
onmessage = (message) => (document.querySelector("output").value = message.data);
if (location.search) opener.postMessage(location.search, location.origin);
</script>"""


def serve_the_app(handler):
    handler.answer(200, {"Content-Type": "text/html", "Content-Length": str(len(APP))})
    handler.wfile.write(APP)


@pytest.fixture
def app_page(new_page):
    with Receiver(*[serve_the_app] * 10) as app:
        page = new_page()
        page.goto(app.url)
        yield page


def open_popup(page, server, **more):
    metadata = {"client_name": "Pocket", "redirect_uris": [page.url]}
    query = {
        "client_id": server.http.post("/oauth/register", json=metadata).json()["client_id"],
        "redirect_uri": page.url,
        "response_type": "code",
        "scope": "read play notify account",
        "code_challenge": "c" * 43,
        "code_challenge_method": "S256",
    }
    url = f"{server.url}/oauth/authorize?{urlencode(query | more)}"
    with page.expect_popup() as opened:
        page.evaluate("url => { popup = open(url, '', 'width=380,height=700') }", url)
    return opened.value


def send_name_and_password(popup, username):
    popup.locator("[name=username]").fill(username)
    popup.locator("[name=password]").fill(PASSWORD)
    popup.locator("[name=password]").press("Enter")
    expect(popup.locator("main")).to_contain_text(f"signed in as {username}")


def finish(page, popup):
    assert page.evaluate("popup.closed") is False  # a severed window looks closed
    popup.get_by_role("button", name="Allow").click()
    expect(page.locator("output")).to_contain_text("?code=")


def test_a_popup_finishes_after_signing_in_and_switching_account(
    app_page, server, screenshot, allowed_errors
):
    allowed_errors.append("401 .*/me/stream")  # the first account may sign out as its stream opens
    popup = open_popup(app_page, server)
    send_name_and_password(popup, server.player().username)
    expect(popup.locator("[value=account]")).not_to_be_checked()
    assert [fault["id"] for fault in Axe().run(popup).response["violations"]] == []
    screenshot(popup, "consent")
    popup.get_by_role("link", name="Use another account").click()
    send_name_and_password(popup, server.player().username)
    finish(app_page, popup)


def test_the_end_of_the_first_session_does_not_cancel_signing_in_to_the_second(server, new_page):
    first, second = server.player(), server.player()
    page = sign_in(new_page(service_workers="block"), first)
    page.goto("/healthz")  # a page that asks for no ticket
    held = {}
    page.route("**/ticket", lambda route: held.update(ticket=route))
    page.goto("/login?next=/settings")
    page.locator("[name=username]").fill(second.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.route(re.compile("/login"), lambda route: held.update(form=route), times=1)
    wait_for(lambda: page.wait_for_timeout(10) or "ticket" in held)
    page.evaluate("setTimeout(() => document.querySelector('main form').requestSubmit())")
    wait_for(lambda: page.wait_for_timeout(10) or "form" in held)
    held["ticket"].fulfill(status=204, headers={"HX-Refresh": "true"})
    page.wait_for_timeout(500)  # time enough for a reload to begin
    held["form"].continue_()
    expect(page).to_have_url(f"{server.url}/settings")


def test_a_popup_finishes_after_a_newcomers_detours(app_page, server):
    popup = open_popup(app_page, server, ui_locales="bg")
    expect(popup.locator("html")).to_have_attribute("lang", "bg")
    popup.get_by_role("button", name="English").click()
    popup.get_by_role("link", name="Forgot your password?").click()
    expect(popup.get_by_role("heading", name="Forgot your password?")).to_be_visible()
    popup.locator("main").get_by_role("link", name="Sign in").click()
    popup.get_by_role("link", name="New here? Sign up").click()
    popup.wait_for_url(lambda url: "/signup?" in url)
    popup.locator("footer").get_by_role("link", name="Terms").click()
    popup.wait_for_url("**/terms")
    popup.go_back()
    send_name_and_password(popup, "popup-newcomer")
    finish(app_page, popup)
