"""What the table costs to load, and what becomes of an open one when the server is upgraded."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support import installed
from tests.support.browsing import sign_in
from tests.support.server import Server

LOADED = """() => performance.getEntries()
    .filter((each) => each.initiatorType === "navigation" || each.name.includes("/static/"))
    .filter((each) => !each.name.endsWith(".png")) // the browser's own errand, at any moment
    .map((each) => [new URL(each.name).pathname, each.transferSize])"""


def move(player, match):
    player.move(match, player.view(match)["legal_moves"][0]).raise_for_status()


def test_the_table_is_light_and_a_second_visit_fetches_only_the_page(server, new_page):
    match, (first, _) = server.match(first_seat=0)
    table = f"/matches/{match['id']}"
    page = new_page(service_workers="block")  # a worker hides the sizes
    page.context.add_cookies(sign_in(new_page(), first).context.cookies())
    html = page.goto(table).text()
    expect(page.locator("body")).to_have_attribute("data-live", "open")
    sizes = dict(page.evaluate(LOADED))
    assert 15_000 < sum(sizes.values()) < 50_000
    assert [path for path in sizes if path not in html] == []  # none costs a further round trip
    page.goto(table)
    assert [path for path, size in page.evaluate(LOADED) if size] == [table]


@pytest.mark.parametrize(("query", "encoding"), [("", "gzip"), ("?words", None)])
def test_a_link_from_another_site_is_known_for_one_behind_the_worker(
    server, new_page, query, encoding
):
    page = new_page()
    page.goto("/rules")
    page.evaluate("navigator.serviceWorker.ready")
    page.goto(f"http://localhost:{server.port}/terms")
    with page.expect_response(lambda answer: urlsplit(answer.url).path == "/rules") as came:
        page.evaluate("url => { location = url }", f"{server.url}/rules{query}")
    assert came.value.from_service_worker
    assert came.value.headers.get("content-encoding") == encoding


def test_a_match_is_polled_by_the_tag_of_its_compressed_answer(server):
    match, (first, _) = server.match(first_seat=0)
    whole = first.get(f"/matches/{match['id']}")
    assert whole.headers["Content-Encoding"] == "gzip"
    held = {"If-None-Match": whole.headers["ETag"]}
    same = server.http.get(whole.url, headers=first.headers | held)
    assert same.status_code == 304
    assert [same.headers[each] for each in ("ETag", "Vary")] == [
        whole.headers[each] for each in ("ETag", "Vary")
    ]


def test_a_table_left_open_across_an_upgrade_plays_on(new_page, tmp_path, bad_connection):
    newer = tmp_path / "newer/kariba_site"
    shutil.copytree(installed.site_packages(installed.environment()) / "kariba_site", newer)
    files = newer / "web/static/web"
    for name, more in {
        "table-choice.js": "window.isNewer = true;",  # reached only by an import
        "animals.svg": "<!-- newer -->",
        "base.css": "/* newer */",
    }.items():
        (files / name).write_text((files / name).read_text() + more)

    with Server(tmp_path) as site:
        match, (first, second) = site.match(first_seat=0)
        page = sign_in(new_page(base_url=site.url), first, f"/matches/{match['id']}")
        expect(page.locator("body")).to_have_attribute("data-live", "open")
        page.evaluate("navigator.serviceWorker.ready")
        page.locator("#hand-1").check()
        old_files = [path for path, _ in page.evaluate(LOADED) if path.startswith("/static/")]

        site.stop()
        site.env["PYTHONPATH"] = str(newer.parent)
        site.start()
        assert {site.http.get(path).status_code for path in old_files} == {200}
        page.evaluate("dispatchEvent(new Event('online'))")  # spares the wait to reconnect
        old_script = next(path for path in old_files if "/at-table." in path and ".js" in path)
        old_needs = page.evaluate("document.querySelector('script[src*=\"/at-table.\"]').src")
        expect(page.locator(f'#board[data-needs*="{urlsplit(old_needs).path}"]')).to_have_count(0)
        expect(page.locator("#hand-1")).to_be_checked()  # the new board came, and cost nothing

        page.locator("#play").click()
        expect(page.locator(f'script[src="{old_script}"]')).to_have_count(0)
        expect(page.locator("body")).to_have_attribute("data-live", "open")
        assert page.evaluate("window.isNewer")
        move(second, match)
        expect(page.locator("#play")).to_be_visible()
