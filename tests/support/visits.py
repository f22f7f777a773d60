"""Filling in a real server's forms, as a browser would."""

import httpx

from tests.support.oauth import hidden_fields
from tests.support.server import PASSWORD, TIMEOUT_SECONDS

REDIRECT = "https://app.example/done"  # never called: the test reads it from the redirect


def browser_for(server):
    return httpx.Client(base_url=server.url, trust_env=False, timeout=TIMEOUT_SECONDS)


def sign_in(browser, username, url):
    """Gives the page at `url`, which must ask for a sign-in."""
    login = browser.get(url, follow_redirects=True)
    details = {"username": username, "password": PASSWORD}
    back = browser.post("/login", data=hidden_fields(login.text) | details)
    return browser.get(back.headers["Location"])


def consent_in_a_browser(server, player, url):
    with browser_for(server) as browser:
        page = sign_in(browser, player.username, url)
        choice = {"action": "grant", "scopes": ["read", "play"]}
        return browser.post(page.url, data=hidden_fields(page.text) | choice).headers["Location"]
