"""A table opened from outside the site: the service worker begins it before the server answers."""

import os
import signal
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.server import wait_for

POLICIES = ("content-security-policy", "cross-origin-opener-policy", "x-frame-options")
POLICIES += ("cache-control", "referrer-policy", "x-content-type-options")
FETCHED = "performance.getEntriesByType('resource').map((each) => each.name)"
HOW_IT_CAME = "performance.getEntriesByType('navigation')[0].type"


@pytest.fixture
def seated(server, new_page):
    """A player's browser, in which the worker is installed, and the address of their table."""
    match, (first, _) = server.match(first_seat=0)
    page = sign_in(new_page(locale="bg"), first, "/rules")
    page.evaluate("navigator.serviceWorker.ready")
    page.goto("about:blank")
    return page, f"/matches/{match['id']}"


@contextmanager
def frozen(server):
    os.killpg(server.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(server.process.pid, signal.SIGCONT)


def is_playable(page):
    page.locator("#hand-1").check()
    return page.locator("#play").get_attribute("aria-disabled") == "false"


def test_the_tables_files_are_loaded_before_the_server_answers(server, seated):
    page, table = seated
    page.goto(table)
    page.goto("about:blank")
    with frozen(server):
        page.goto(table, wait_until="commit")
        wait_for(lambda: sum("/at-table." in name for name in page.evaluate(FETCHED)) == 2)
        assert page.evaluate("document.body") is None
    expect(page.locator("body")).to_have_attribute("data-live", "open")
    assert is_playable(page)
    assert page.evaluate(HOW_IT_CAME) == "navigate"
    assert sum("/at-table." in name for name in page.evaluate(FETCHED)) == 2  # and were used


def test_it_is_the_same_page_under_the_same_policies(server, seated, console_errors):
    page, table = seated
    answer, usual = page.goto(f"{table}#chat"), page.request.get(table)
    expect(page.locator("link[rel=expect]")).to_have_count(1)
    assert {name: answer.headers[name] for name in POLICIES} == {
        name: usual.headers[name] for name in POLICIES
    }
    assert page.evaluate("[document.compatMode, document.documentElement.lang]") == [
        "CSS1Compat",
        "bg",
    ]
    expect(page.locator("head > title, head > [rel=manifest], head > [rel=icon]")).to_have_count(3)
    expect(page.locator("#chat")).to_be_in_viewport()
    page.evaluate("""() => document.body.append(
        Object.assign(document.createElement("script"), { text: "window.ran = true" }))""")
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in console_errors.pop()


def test_a_link_within_the_site_gets_the_page_whole(seated):
    page, table = seated
    page.goto("/")
    page.locator(f'a[href="{table}"]').first.click()
    expect(page.locator("#play")).to_be_visible()
    expect(page.locator("link[rel=expect]")).to_have_count(0)


@pytest.mark.parametrize("fragment", ["", "#chat"])
def test_someone_who_was_signed_out_is_sent_to_sign_in(seated, fragment):
    page, table = seated
    page.context.clear_cookies()
    page.goto(table + fragment, wait_until="commit")
    page.wait_for_url(lambda url: urlsplit(url).path == "/login")
    expect(page.locator("main [name=next]")).to_have_value(table)


def test_a_table_that_is_not_there_keeps_its_status(seated, allowed_errors):
    page, _ = seated
    allowed_errors.append("404")
    page.goto("/matches/00000000-0000-4000-8000-000000000000", wait_until="commit")
    expect(page.locator("h1")).to_be_visible()
    assert page.evaluate("performance.getEntriesByType('navigation')[0].responseStatus") == 404


def test_with_no_server_it_says_so_and_the_table_comes_on_trying_again(
    server, seated, bad_connection
):
    page, table = seated
    page.add_init_script("setInterval = () => {}")  # or the page might find the server first
    server.stop()
    try:
        page.goto(f"{table}#chat")
        expect(page.get_by_role("heading", name="No connection")).to_be_visible()
    finally:
        server.start()
    page.get_by_role("link", name="Try again").click()
    expect(page.locator("body")).to_have_attribute("data-live", "open")
    assert page.url.endswith("#chat")
    assert is_playable(page)


def test_a_page_is_never_shown_under_an_older_policy_than_the_servers(seated):
    page, table = seated
    kept_policy = """async () => (await caches.match("/offline", { ignoreVary: true }))
        .headers.get("Content-Security-Policy")"""
    page.goto("/rules")
    policy = page.evaluate(kept_policy)
    page.evaluate("""async () => {
        const kept = await caches.match("/offline", { ignoreVary: true });
        const headers = new Headers(kept.headers);
        headers.set("Content-Security-Policy", "default-src * 'unsafe-inline'");
        await (await caches.open("kariba")).put("/offline", new Response(kept.body, { headers }));
    }""")
    page.goto(table, wait_until="commit")
    expect(page.locator("#play")).to_be_visible()
    assert page.evaluate(HOW_IT_CAME) == "reload"
    wait_for(lambda: page.evaluate(kept_policy) == policy)  # so the next visit is quick again


def test_a_browser_that_has_dropped_what_the_worker_kept_gets_the_page_whole(seated):
    page, table = seated
    page.goto("/rules")
    page.evaluate("caches.delete('kariba')")
    page.goto(table)
    assert is_playable(page)
    expect(page.locator("link[rel=expect]")).to_have_count(0)
