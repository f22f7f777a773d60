"""Tapping twice on a slow line, refused forms, and tabs that outlive their sign-in."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.chat import chat_of
from tests.support.second_factor import App
from tests.support.server import PASSWORD, Server, wait_for

PHONE = {"viewport": {"width": 360, "height": 640}, "reduced_motion": "reduce"}
PLAIN = {**PHONE, "java_script_enabled": False}
TAP_GAP_MS = 250


@pytest.fixture
def refusals(allowed_errors):
    """For a test in which the server refuses a request, which Chromium logs."""
    allowed_errors.append(r"status .*[45]\d\d")


def tap_twice(page, button, latency_ms=1500):
    """Taps one spot twice on a slow line, and gives how many forms were sent."""
    button.hover()  # which scrolls to it, and tries again if a live update replaces it
    box, sent = wait_for(button.bounding_box), []
    page.on("request", lambda request: "form_key" in (request.post_data or "") and sent.append(1))
    line = page.context.new_cdp_session(page)
    line.send("Network.enable")
    speeds = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    line.send("Network.emulateNetworkConditions", {**speeds, "latency": latency_ms})
    for _tap in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(TAP_GAP_MS)
    line.send("Network.emulateNetworkConditions", {**speeds, "latency": 0})
    return len(sent)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def on_server(server, player, code):
    """Runs Python beside the server, with the player as `user`, and gives what it prints."""
    start = f"from accounts.models import User; user = User.objects.named('{player.username}')"
    done = server.command("shell", "-v", "0", "-c", f"{start}; {code}")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def said(player, match):
    return [each["text"] for each in player.get(chat_of(match)).json()["results"]]


def play(page):
    page.locator("#hand-1").check()
    page.locator("#play").click()


def say(page, text):
    page.get_by_label("Your message").fill(text)
    page.get_by_label("Your message").press("Enter")


def test_a_second_tap_on_play_does_not_open_the_next_match(server, new_page):
    match, (ana, _) = server.match(first_seat=0)
    ana.create(bots=["easy"], first_seat=0)
    page = sign_in(new_page(**PHONE), ana, f"/matches/{match['id']}")
    page.locator("#hand-1").check()
    tap_twice(page, page.locator("#play"), latency_ms=50)
    expect(page.locator("#news")).to_contain_text("You played")
    assert match["id"] in page.url
    assert len(ana.events(match, "move_played")) == 1
    page.locator("#next-match").click()
    page.wait_for_url(lambda url: match["id"] not in url)


def test_a_reset_in_another_browser_is_in_bulgarian_and_takes_two_taps(
    server, new_page, refusals, screenshot
):
    code = "user.language = 'bg'; user.save(); from accounts.emails import links; "
    link = on_server(server, server.player(), f"{code}print(links.to_reset_without_mail(user))")
    page = new_page(**PLAIN, locale="en-GB")
    page.goto(link[link.index("/reset-password") :])
    page.locator("[name=password]").fill("123")
    page.locator("main button").click()
    expect(page.get_by_role("alert").first).to_contain_text("Паролата е твърде кратка")
    screenshot(page, "forms-short-password")
    page.locator("[name=password]").fill("quite another phrase")
    assert tap_twice(page, page.locator("main button")) == 2
    expect(page.get_by_role("heading", level=1)).to_have_text("Паролата е сменена")


def test_a_moderator_taps_twice_to_sign_in_and_to_act(server, new_page, screenshot):
    match, (ana, rude) = server.match()
    message = rude.post(chat_of(match), {"text": "Boo"}).json()
    report = {"username": rude.username, "reason": "abuse", "message": message["id"]}
    ana.post("/reports", report).raise_for_status()
    warden = server.player()
    app = App(warden.post("/me/mfa", {"password": PASSWORD}).json()["secret"])
    code = warden.post("/me/mfa/confirm", {"code": app.code()}).json()["recovery_codes"][0]
    on_server(server, warden, "user.is_staff = user.is_superuser = True; user.save()")

    page = new_page(java_script_enabled=False)
    page.goto("/admin/")
    page.get_by_label("Name or email address").fill(warden.username)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    page.get_by_label("recovery code").fill(code)
    expect(page.get_by_label("Password")).to_have_count(0)
    screenshot(page, "forms-second-step")
    assert tap_twice(page, button(page, "Sign in")) == 2
    page.get_by_role("link", name=rude.username).click()

    def act(name, reason):
        form = page.locator("form").filter(has=button(page, name)).first
        form.locator("[name=reason]").fill(reason)
        with page.expect_response(lambda answer: answer.request.redirected_from):
            assert tap_twice(page, button(form, name)) == 2
        page.wait_for_load_state()
        expect(page.locator(".messagelist .success")).to_have_count(1)
        expect(page.locator(".messagelist .error")).to_have_count(0)

    act("Apply", "Be kind")
    page.get_by_text("Hide…").click()
    act("Hide", "Rude")
    assert len(rude.get("/me/sanctions").json()["results"]) == 2
    page.goto(f"/admin/matches/{match['id']}/")
    before = ana.view(match)["seq"]
    act("Extend", "An outage")
    assert ana.view(match)["seq"] == before + 1


def test_a_refused_name_stays_in_its_box(server, new_page):
    host = server.player()
    page = sign_in(new_page(**PLAIN), host, f"/matches/{host.create()['id']}")
    page.get_by_label("Invite by name").fill("no such player")
    page.get_by_label("Invite by name").press("Enter")
    expect(page.get_by_text("Nobody is called")).to_be_visible()
    expect(page.get_by_label("Invite by name")).to_have_value("no such player")


def left_in_a_tab(new_page, match, player, then_as):
    """Gives a table that has heard nothing of a sign-out and a sign-in in another tab."""
    page = new_page(**PHONE, service_workers="block")
    for way_to_hear in ("**/ticket", "**/turns"):
        page.route(way_to_hear, lambda route: route.fulfill(status=503))
    sign_in(page, player, f"/matches/{match['id']}").wait_for_load_state()
    other = page.context.new_page()
    other.goto("/rules")
    other.get_by_text("Menu").click()
    button(other, "Sign out").click()
    expect(other.get_by_role("link", name="Sign in").first).to_be_visible()
    if then_as:
        sign_in(other, then_as)
    other.close()
    return page


def test_a_move_and_a_message_outlast_signing_out_and_in(server, new_page, refusals):
    match, (ana, bobo) = server.match(first_seat=0)
    page = left_in_a_tab(new_page, match, ana, ana)
    play(page)
    expect(page.locator("#news")).to_contain_text("You played")
    for _ in range(2):  # the same words on purpose are two messages
        say(page, "Ha")
        expect(page.get_by_label("Your message")).to_have_value("")
    assert said(bobo, match) == ["Ha", "Ha"]


@pytest.mark.parametrize("act", [play, lambda page: say(page, "Hello")], ids=["move", "message"])
def test_as_another_user_nothing_is_made_and_the_page_says_why(
    server, new_page, refusals, screenshot, act
):
    match, (ana, bobo) = server.match(first_seat=0)
    act(page := left_in_a_tab(new_page, match, ana, bobo))
    expect(page.get_by_text(f"you are now signed in as {bobo.username}")).to_be_visible()
    screenshot(page, "forms-another-user")
    assert (ana.events(match, "move_played"), said(ana, match)) == ([], [])


def test_signed_out_the_page_says_so_and_the_message_waits(server, new_page, refusals):
    match, (ana, _) = server.match()
    say(page := left_in_a_tab(new_page, match, ana, None), "Hello")
    expect(page.get_by_text("because you are signed out")).to_be_visible()
    sign_in(page, ana, f"/matches/{match['id']}")
    expect(page.get_by_label("Your message")).to_have_value("Hello")


def test_without_scripts_a_message_is_offered_again(server, new_page, refusals, screenshot):
    match, (ana, _) = server.match()
    page = sign_in(new_page(**PLAIN), ana, f"/matches/{match['id']}")
    page.get_by_label("Your message").fill("Hello")
    page.context.clear_cookies()
    button(page, "Send").click()
    expect(page.get_by_text("because you are signed out")).to_be_visible()
    screenshot(page, "forms-signed-out")
    sign_in(page.context.new_page(), ana)
    button(page, "Send it again").click()
    wait_for(lambda: said(ana, match) == ["Hello"])


def test_chat_says_why_it_refuses(server, new_page, refusals):
    match, (ana, _) = server.match()
    page = new_page(**PHONE, service_workers="block")
    page.route("**/ticket", lambda route: route.fulfill(status=503))  # so that nothing reloads it
    sign_in(page, ana, f"/matches/{match['id']}").wait_for_load_state()
    mute = "user.muted_until = '2999-01-01T00:00Z'; user.muted_reason = 'Was muted'"
    on_server(server, ana, f"{mute}; user.save()")
    say(page, "Hello")
    expect(page.locator("#chat-fault")).to_contain_text("Was muted")

    page.route("**/chat", lambda route: route.fulfill(status=502, body="A proxy's page"))
    say(page, "Hello")
    expect(page.locator("#chat-fault")).to_contain_text("The server cannot answer")
    expect(page.get_by_label("Your message")).to_have_value("Hello")


def test_chat_says_when_it_is_limited(tmp_path, new_page, refusals):
    with Server(tmp_path, {"KARIBA_RATE_LIMITS": "on"}) as server:
        match, (ana, _) = server.match()
        page = sign_in(new_page(**PHONE, base_url=server.url), ana, f"/matches/{match['id']}")
        page.wait_for_load_state()
        wait_for(lambda: ana.post(chat_of(match), {"text": "Hi"}).status_code == 429)
        say(page, "Hello")
        expect(page.locator("#chat-fault")).to_contain_text("Try again in")
        page.close()
