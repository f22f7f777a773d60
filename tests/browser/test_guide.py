import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 640}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_visitor_on_a_phone_sees_the_animals_and_finds_the_rules(new_page, screenshot, theme):
    page = new_page(viewport=PHONE, color_scheme=theme)
    page.goto("/", wait_until="networkidle")
    expect(page.get_by_role("link", name="Play now")).to_be_in_viewport(ratio=1)
    widths = page.locator(".scene use").evaluate_all("all => all.map(one => one.getBBox().width)")
    assert [width > 0 for width in widths] == [True] * 8
    screenshot(page, f"front-{theme}")
    page.get_by_role("link", name="How to play").click()
    page.locator("#turn").get_by_text("Our rulings").click()
    expect(page.get_by_text("You cannot pass")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []
    screenshot(page, f"rules-{theme}")
