"""Real Chromium. Set KARIBA_TEST_SCREENSHOTS to a folder to keep pictures of the pages."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browsing import OFFLINE
from tests.support.programs import need
from tests.support.server import Server

TIMEOUT_MS = 20_000
LOST_REQUEST = re.compile(r"net::ERR_|^htmx:(afterRequest|sendError|sendAbort)")


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: while Playwright's event loop runs, Django refuses queries."""
    chromium = need("chromium")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def allowed_errors():
    """Patterns of console errors that may come at any moment, even as the page closes."""
    return []


@pytest.fixture
def console_errors(allowed_errors):
    """Any that are left fail the test. A test that expects one takes it out."""
    errors = []
    yield errors
    assert [each for each in errors if not any(re.search(ok, each) for ok in allowed_errors)] == []


@pytest.fixture
def bad_connection(allowed_errors):
    """For a test that cuts the connection: any request may be under way at that moment."""
    allowed_errors.append(LOST_REQUEST)


@pytest.fixture
def new_page(browser, server, console_errors):
    """Makes pages that share no cookies or storage. Options go to Playwright's `new_context`."""
    contexts = []

    def note(message):
        url = message.location["url"]  # Chromium asks for an icon that no page names
        if message.type == "error" and not url.endswith("/favicon.ico"):
            console_errors.append(f"{message.text} at {url}")

    def make(**options):
        context = browser.new_context(**{"base_url": server.url, **options})
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("console", note)
        context.on("weberror", lambda thrown: console_errors.append(str(thrown.error)))
        return context.new_page()

    yield make
    for context in contexts:
        context.close()


@pytest.fixture
def screenshot():
    def save(page, name):
        if folder := os.environ.get("KARIBA_TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)

    return save
