"""Steps that many tests in a real browser take."""

from urllib.parse import urlencode, urlsplit

from tests.support.server import PASSWORD


def sign_in(page, player, then="/"):
    page.goto(f"/login?{urlencode({'next': then})}")
    page.locator("[name=username]").fill(player.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.locator("[name=password]").press("Enter")
    page.wait_for_url(lambda url: urlsplit(url).path != "/login")
    return page
