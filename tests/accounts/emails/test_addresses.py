from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.auth import tokens
from accounts.emails import account_mail, links
from accounts.lib.send_errors import GiveUp
from accounts.models import Letter
from tests.support.api import PASSWORD, Player, fields_at_fault, ok, refusal
from tests.support.smtp import key_in, link_in, text_of

ADDRESS = "ana@example.com"
MOVE = {"email": "other@example.com", "password": PASSWORD}


@pytest.fixture
def claim(smtp):
    """Gives a player an address, and returns the mail that comes."""

    def claim(player, address=ADDRESS):
        ok(player.patch("/me", {"email": address, "password": PASSWORD}))
        account_mail.send(
            Letter.objects.get(user=player.user, kind=account_mail.VERIFY, status="waiting")
        )
        return smtp.mails[-1]

    return claim


def verify(player, key):
    return player.post("/auth/verify-email", {"key": key})


def fault_of(response):
    assert fields_at_fault(response) == ["key"]
    return response.json()["errors"]["key"][0]["code"]


def is_verified(player):
    return ok(player.get("/me"))["email_verified"]


def test_registering_sends_a_key_that_confirms_the_address_without_a_token(sign_up, visitor, smtp):
    ana = sign_up("ana", email=ADDRESS)
    account_mail.send(Letter.objects.get())
    [mail] = smtp.to(ADDRESS)
    assert link_in(mail) in text_of(mail, "html")
    assert not is_verified(ana)
    assert ok(verify(visitor, key_in(mail))) == ok(verify(visitor, key_in(mail)))
    assert is_verified(ana)


def test_the_link_confirms_only_when_its_button_is_pressed(ana, claim, client):
    link = link_in(claim(ana))
    assert '<form method="post">' in client.get(link).text
    assert not is_verified(ana)
    assert "Address confirmed" in client.post(link).text
    assert is_verified(ana)


def test_only_a_confirmed_address_signs_in_and_its_case_does_not_matter(ana, claim, visitor):
    key = key_in(claim(ana, "Ana@Пример.com"))
    credentials = {"username": " aNA@пРИМЕР.COM ", "password": PASSWORD}
    assert refusal(visitor.post("/auth/login", credentials)) == (401, "invalid_credentials")
    ok(verify(visitor, key))
    assert ok(visitor.post("/auth/login", credentials))["user"]["username"] == "ana"


def test_a_new_address_needs_a_new_key(ana, claim):
    key = key_in(claim(ana))
    ok(verify(ana, key))
    assert ok(ana.patch("/me", {"email": ADDRESS.upper()}))["email_verified"]
    assert not ok(ana.patch("/me", MOVE))["email_verified"]
    assert fault_of(verify(ana, key)) == "unknown"


def test_only_the_reader_of_a_mailbox_learns_that_it_is_in_use(ana, stranger, claim):
    ok(verify(ana, key_in(claim(ana))))
    key = key_in(claim(stranger, ADDRESS.upper()))
    assert fault_of(verify(stranger, key)) == "in_use"
    assert (is_verified(ana), is_verified(stranger)) == (True, False)


def test_a_key_lapses_after_a_week(ana, claim, time_machine):
    key = key_in(claim(ana))
    time_machine.move_to(timezone.now() + timedelta(days=7, minutes=1))
    assert fault_of(verify(ana, key)) == "expired"


def test_a_damaged_or_borrowed_key_is_refused(ana, stranger, claim, client):
    key = key_in(claim(ana))
    claim(stranger)
    borrowed = key.replace(ana.user.id.hex, stranger.user.id.hex)
    other_kind = links.to_unsubscribe(ana.user).rpartition("/")[2]
    for bad in (key[:-1], key[:32], key + "я", "...", "0" * 32, borrowed, other_kind):
        assert fault_of(verify(ana, bad)) == "unknown"
        assert client.post(f"/verify-email/{bad}").status_code == 400


def test_resending_replaces_the_waiting_mail_and_slows_down_after_five(sign_up, clock):
    ana = sign_up("ana", email=ADDRESS)
    waits = []
    for _ in range(6):
        ok(ana.post("/me/email-verification"), 202)
        waits.append(Letter.objects.get(status="waiting").due_at - timezone.now())
    assert waits == [timedelta(0)] * 4 + [timedelta(hours=1)] * 2


def test_resending_needs_an_address_that_is_not_confirmed(ana, claim):
    assert fields_at_fault(ana.post("/me/email-verification")) == ["email"]
    ok(verify(ana, key_in(claim(ana))))
    assert ok(ana.post("/me/email-verification"), 202)["email_verified"]
    assert Letter.objects.count() == 1


def test_a_letter_that_failed_is_shown_with_its_cause(sign_up):
    ana = sign_up("ana", email=ADDRESS)
    Letter.objects.update(status="failed", error="Refused.", due_at=None)
    shown = ok(ana.get("/me/email-verification"))
    assert (shown["status"], shown["error"]) == ("failed", "Refused.")


def test_a_key_never_goes_to_an_earlier_address(sign_up, smtp):
    ok(sign_up("ana", email=ADDRESS).patch("/me", MOVE))
    earlier = Letter.objects.get(address=ADDRESS)
    assert earlier.status == "cancelled"
    with pytest.raises(GiveUp):
        account_mail.send(earlier)
    assert smtp.mails == []


def test_only_a_token_fresh_from_logging_in_changes_the_address_alone(ana):
    personal = Player(tokens.issue(ana.user, name="A bot").secret)
    assert fields_at_fault(personal.patch("/me", {"email": ADDRESS})) == ["password"]
    assert ok(ana.patch("/me", {"email": ADDRESS}))["email"] == ADDRESS


def test_a_token_alone_cannot_change_the_address(ana, claim, time_machine):
    ok(verify(ana, key_in(claim(ana))))
    time_machine.move_to(timezone.now() + tokens.RECENT)
    for address in ("thief@example.com", None):
        assert fields_at_fault(ana.patch("/me", {"email": address})) == ["password"]
    guess = MOVE | {"password": "a guess"}
    assert refusal(ana.patch("/me", guess)) == (401, "invalid_credentials")
    assert ok(ana.get("/me"))["email"] == ADDRESS


def test_the_old_address_is_told_even_if_the_address_changes_again(ana, claim, smtp):
    ok(verify(ana, key_in(claim(ana))))
    ok(ana.patch("/me", MOVE))
    ok(ana.patch("/me", MOVE | {"email": None}))
    account_mail.send(Letter.objects.get(status="waiting"))
    assert smtp.to(ADDRESS)[-1]["Subject"] == "Your Kariba address was changed"
