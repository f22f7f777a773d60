"""Home asks for a way to reach the player, and a stranger can take their address back."""

import re

import pytest

from accounts.emails import account_mail
from accounts.models import Letter
from games.notifications.models import Webhook
from tests.support.api import PASSWORD, ok, start
from tests.support.smtp import link_in, text_of

TYPO = "anna@example.com"
OFFER = "Shall we tell you"


@pytest.fixture
def mistyped(sign_up, smtp):
    """A new player, the link that confirms their address, and the one that drops it."""
    ana = sign_up("ana", email=TYPO)
    account_mail.send(Letter.objects.get())
    [mail] = smtp.to(TYPO)
    not_me = re.search(r"This wasn't me:\s+(\S+)", text_of(mail))[1]
    assert not_me in text_of(mail, "html")
    return ana, link_in(mail), not_me


def test_home_shows_the_address_until_it_is_confirmed(browse, mistyped):
    ana, confirm, _ = mistyped
    page = browse(ana).get("/").text
    assert all(each in page for each in ("Confirm your address", TYPO, 'href="/settings/email"'))
    Letter.objects.update(status="failed")
    assert "could not deliver" in browse(ana).get("/").text
    browse().post(confirm)
    assert TYPO not in browse(ana).get("/").text


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_stranger_drops_their_address_and_the_owner_is_told(browse, mistyped, confirmed):
    ana, confirm, not_me = mistyped
    if confirmed:
        browse().post(confirm)
    assert "Drop my address" in browse().get(not_me).text
    assert ok(ana.get("/me"))["email"] == TYPO
    for _ in range(2):
        assert "Address dropped" in browse().post(not_me).text
    assert browse().post(confirm).status_code == 400
    assert ok(ana.get("/me"))["email"] is None
    assert ok(ana.get("/me/email-verification"))["status"] == "disowned"
    assert re.search(f"not yours.*{TYPO}", browse(ana).get("/").text)


def test_the_link_drops_no_other_address(browse, mistyped):
    ana, confirm, not_me = mistyped
    for bad in (f"{confirm}/not-me", not_me.replace("/not-me", "x/not-me")):
        assert browse().post(bad).status_code == 400
    ok(ana.patch("/me", {"email": "ana@example.com", "password": PASSWORD}))
    assert "ana@example.com" not in browse().post(not_me).text
    assert ok(ana.get("/me"))["email"] == "ana@example.com"


def test_notices_are_offered_once_a_slow_match_with_a_person_starts(browse, ana, bobo):
    client = browse(ana)
    ana.create(bots=["easy"])
    ana.create(invite=["бобо"])
    start(ana, bobo, turn_seconds=600)
    assert OFFER not in client.get("/").text
    table = f"/matches/{start(ana, bobo)['id']}"
    assert all(OFFER in client.get(path).text for path in ("/", table))
    assert OFFER not in client.post("/no-notices", follow=True).text
    assert OFFER in browse(bobo).get("/").text
    Webhook.objects.create(user=bobo.user, url="https://example.com/hook")
    assert OFFER not in browse(bobo).get("/").text
