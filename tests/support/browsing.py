"""Steps that many tests in a real browser take."""

from urllib.parse import urlencode, urlsplit

from tests.support.server import PASSWORD

# Chromium's flags, so that it reaches this machine alone.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def sign_in(page, player, then="/"):
    page.goto(f"/login?{urlencode({'next': then})}")
    page.locator("[name=username]").fill(player.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.locator("[name=password]").press("Enter")
    page.wait_for_url(lambda url: urlsplit(url).path != "/login")
    return page
