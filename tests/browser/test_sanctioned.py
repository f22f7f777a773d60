"""A sanctioned player, on a phone."""

from playwright.sync_api import expect

from tests.support.server import PASSWORD

PHONE = {"width": 360, "height": 640}
GIVE = """
from accounts.models import User
from kariba_site.moderation import sanctions
by = User.objects.named("judge") or User.objects.create_superuser("judge")
sanctions.give(by, User.objects.named({name!r}), {kind!r}, "Adverts in the chat.")
"""


def give(server, name, kind):
    done = server.command("shell", "-c", GIVE.format(name=name, kind=kind))
    assert done.returncode == 0, done.stderr


def test_a_renamed_player_gets_in_and_a_ban_in_mid_chat_says_its_cause(
    server, new_page, allowed_errors, screenshot
):
    match, (ana, _) = server.match()
    give(server, ana.username, "rename")
    page = new_page(viewport=PHONE)
    page.goto(f"/login?next=/matches/{match['id']}")
    page.fill("[name=username]", ana.username)
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    name = ana.get("/me").json()["username"]
    expect(page.get_by_text(f"Your name is now {name}.")).to_be_visible()
    screenshot(page, "sanctions-renamed")
    page.get_by_role("link", name="Continue").click()

    page.get_by_label("Your message").fill("Cheap pills!")
    give(server, name, "ban")
    page.get_by_label("Your message").press("Enter")
    expect(page.get_by_text("Your account is banned: Adverts in the chat.").first).to_be_visible()
    screenshot(page, "sanctions-chat")
    page.goto("/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Your account is banned")
    screenshot(page, "sanctions-banned")
    allowed_errors.append("status of 403")
