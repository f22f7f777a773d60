"""Someone asks for their data on a phone, and downloads it without reloading."""

import json

from tests.browser.layout import layout_faults
from tests.support.browsing import sign_in

PHONE = {"width": 360, "height": 640}


def test_the_page_offers_the_file_once_it_is_made(server, new_page, screenshot):
    player = server.player()
    page = sign_in(new_page(locale="bg", viewport=PHONE), player, "/settings/export")
    with page.expect_navigation():
        page.locator('form[action="/settings/export/new"] button').click()
    screenshot(page, "export-asked")
    link = page.locator("#exports a.button")
    link.wait_for(timeout=120_000)
    screenshot(page, "export-ready")
    assert layout_faults(page) == []
    with page.expect_download() as download:
        link.click()
    assert download.value.suggested_filename == "kariba-export.json"
    assert json.loads(download.value.path().read_bytes())["account"]["username"] == player.username
