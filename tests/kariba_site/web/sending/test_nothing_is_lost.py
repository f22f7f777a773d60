"""A refused form keeps what was typed, and a stale sign-in drops nothing in silence."""

import pytest

from kariba_site.web.sending.typed import refill
from tests.support.api import PASSWORD, ok, start
from tests.support.belongings import Belongings
from tests.support.forms import browser_of, form_on

WORDS = 'Two "lines"\n</textarea><b>'


@pytest.fixture
def chat(ana, bobo):
    return f"/matches/{start(ana, bobo)['id']}/chat"


def heard(player, chat):
    return [each["text"] for each in ok(player.get(chat.replace("chat", "messages")))["results"]]


def sign_out(client):
    client.post("/logout", form_on(client.get("/rules"), "/logout"))


def sign_in(client, player):
    details = {"username": player.user.username, "password": PASSWORD}
    assert client.post("/login", form_on(client.get("/login"), "/login") | details).url == "/"


def left_open(client, chat):
    form = form_on(client.get(chat), chat) | {"text": "Good luck"}
    sign_out(client)
    return form


def test_a_form_outlasts_signing_out_and_in(ana, chat):
    form = left_open(client := browser_of(ana), chat)
    sign_in(client, ana)
    client.post(chat, form)
    assert heard(ana, chat) == ["Good luck"]


@pytest.mark.parametrize("origin", ["https://a.example", "null"])
def test_a_key_is_no_pass_for_another_site(ana, chat, origin):
    form = left_open(client := browser_of(ana), chat)
    sign_in(client, ana)
    page = client.post(chat, form, headers={"Origin": origin})
    assert (page.status_code, heard(ana, chat)) == (403, [])
    assert "Send it again" not in page.text


def test_a_form_is_not_sent_in_another_persons_name(ana, bobo, chat):
    form = left_open(client := browser_of(ana), chat)
    sign_in(client, bobo)
    page = client.post(chat, form)
    assert f"you are now signed in as {bobo.user.username}" in page.text
    client.post(chat, form_on(page, chat))
    assert heard(ana, chat) == []


def test_signed_out_they_are_told_and_can_send_it_after_signing_in(ana, chat):
    form = left_open(client := browser_of(ana), chat)
    page = client.post(chat, form)
    assert "because you are signed out" in page.text
    sign_in(client, ana)
    client.post(chat, form_on(page, chat))
    assert heard(ana, chat) == ["Good luck"]


def test_without_the_csrf_cookie_it_is_offered_again(ana, chat):
    client = browser_of(ana)
    form = form_on(client.get(chat), chat) | {"text": "Good luck"}
    del client.cookies["csrftoken"]
    page = client.post(chat, form)
    assert (page.status_code, heard(ana, chat)) == (403, [])
    client.post(chat, form_on(page, chat))
    assert heard(ana, chat) == ["Good luck"]


def test_a_password_is_never_offered_again(ana):
    client = browser_of()
    form = form_on(client.get("/login"), "/login") | {"username": "ana", "password": PASSWORD}
    del client.cookies["csrftoken"]
    page = client.post("/login", form)
    assert page.status_code == 403
    assert PASSWORD not in page.text


def test_a_refused_name_is_back_in_its_box_once(ana):
    client, room = browser_of(ana), f"/matches/{ana.create()['id']}"
    form = form_on(client.get(room), f"{room}/invite") | {"username": "nob<ody"}
    assert 'value="nob&lt;ody"' in client.post(f"{room}/invite", form, follow=True).text
    assert "nob&lt;ody" not in client.get(room).text


def test_a_refused_appeal_is_back_in_its_box(ana, bobo):
    url = f"/sanctions/{Belongings(ana, bobo).sanction_id}/appeal"
    client, text = browser_of(ana), "Много дълго. " * 400
    form = form_on(client.get("/sanctions"), url) | {"text": text}
    page = client.post(url, form, headers={"Referer": "/sanctions"}, follow=True)
    assert f"{text}</textarea>" in page.text


def test_each_kind_of_field_is_refilled_in_the_form_that_was_sent():
    def page(row, fold="", text="old", one=" selected", two="", box="", name=""):
        return (
            f'<details{fold}>\n<form method="post" action="/a">'
            f'<input type="hidden" name="row" value="{row}"><textarea name="why">{text}</textarea>'
            f'<select name="kind"><option value="1"{one}>a<optgroup><option value="2"{two}>b'
            f'</select><input type="checkbox" name="sure"{box}><input name="name"{name}>'
            '<input type="password" name="pin"></form></details>'
        )

    typed = {"row": "2", "why": WORDS, "kind": "2", "sure": "on", "name": '"', "pin": "1234"}
    text = "\nTwo &quot;lines&quot;\n&lt;/textarea&gt;&lt;b&gt;"
    filled = refill(page(1) + page(2), "/", "/a", {name: [each] for name, each in typed.items()})
    assert filled == page(1) + page(
        2, " open", text, "", " selected", " checked", ' value="&quot;"'
    )
