"""What a real mail server is told, and what is made of its refusals."""

from uuid import uuid4

import pytest
from aiosmtpd.smtp import AuthResult
from django.core.mail.utils import DNS_NAME

from accounts.lib import mail
from accounts.lib.send_errors import GiveUp, TryLater
from tests.support.smtp import MailServer

CONTAINER = "3f9c2b7a41de"
NO_SENDER = "Kariba <kariba@localhost>"


def send(address="ana@example.com"):
    mail.send(uuid4(), address, "Hello", [])


def refuse(smtp, step, reply):
    async def answer(*_):
        return reply

    setattr(smtp, f"handle_{step}", answer)


@pytest.mark.parametrize(
    ("base_url", "machine", "sender", "greeting"),
    [
        ("https://kariba.example:8443", CONTAINER, NO_SENDER, "kariba.example"),
        ("http://192.168.1.20:8000", "box.club.example", NO_SENDER, "box.club.example"),
        ("http://localhost", CONTAINER, "Club <play@club.example>", "club.example"),
        ("http://[::1]", CONTAINER, NO_SENDER, "[127.0.0.1]"),
        ("http://pi.local", "localhost.localdomain", NO_SENDER, "[127.0.0.1]"),
        ("", "my_box.example", NO_SENDER, "[127.0.0.1]"),
    ],
)
def test_the_greeting_is_a_full_name_or_an_address(
    smtp, settings, monkeypatch, base_url, machine, sender, greeting
):
    settings.BASE_URL, settings.DEFAULT_FROM_EMAIL = base_url, sender
    monkeypatch.setattr(DNS_NAME, "get_fqdn", lambda: machine)
    send()
    assert smtp.mails[0].greeting == greeting


@pytest.mark.parametrize(
    ("step", "reply", "failure"),
    [
        ("MAIL", "550 Not from you", TryLater),
        ("RCPT", "504 5.5.2 <box>: Helo command rejected: need a full name", TryLater),
        ("RCPT", "554 5.7.1 <ana@example.com>: Relay access denied", TryLater),
        ("RCPT", "553 5.1.8 <kariba@localhost>: Domain not found", TryLater),
        ("RCPT", "550 relay not permitted", TryLater),
        ("RCPT", "550 5.1.0 Sender rejected", TryLater),
        ("DATA", "550 5.4.5 Too many mails today", TryLater),
        ("DATA", "550 5.7.26 Neither SPF nor DKIM passed", TryLater),
        ("DATA", "554 Message rejected: Email address is not verified", TryLater),
        ("RCPT", "550 5.1.1 <ana@example.com>: User unknown in relay recipient table", GiveUp),
        ("RCPT", "556 5.1.10 The domain takes no mail", GiveUp),
        ("RCPT", "550 <relay@example.com> is unknown", GiveUp),
        ("DATA", "552 5.3.4 Too big", GiveUp),
    ],
)
def test_a_fault_on_our_side_is_retried_and_each_is_logged_with_its_code(
    smtp, caplog, step, reply, failure
):
    refuse(smtp, step, reply)
    with pytest.raises(failure):
        send()
    assert all(word in caplog.text for word in reply.split() if "@" not in word)
    assert "@" not in caplog.text


def test_a_reply_of_several_lines_is_one_line_in_the_log(smtp, caplog):
    refuse(smtp, "DATA", "550-5.4.5 Too many\x1b[2J\r\n550 5.4.5 today")
    with pytest.raises(TryLater):
        send()
    assert caplog.messages[-1].endswith("550 5.4.5 Too many [2J 5.4.5 today")


@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
@pytest.mark.parametrize("lacking", ["PLAIN", "LOGIN"])
@pytest.mark.parametrize("password", ["plain", "парола £"])
def test_any_password_signs_in_and_a_wrong_one_is_retried(
    smtp, settings, caplog, lacking, password
):
    def check(server, session, envelope, mechanism, given):
        is_right = (given.login, given.password) == (b"club", password.encode())
        return AuthResult(success=is_right, handled=False)

    options = {"auth_required": True, "auth_require_tls": False}
    with MailServer(authenticator=check, auth_exclude_mechanism=[lacking], **options) as relay:
        settings.EMAIL_PORT, settings.EMAIL_HOST_USER = relay.port, "club"
        settings.EMAIL_HOST_PASSWORD = f"{password}!"
        with pytest.raises(TryLater, match="535"):
            send()
        settings.EMAIL_HOST_PASSWORD = password
        send()
    assert len(relay.mails) == 1
    assert any("535 5.7.8" in each.message for each in caplog.records if each.name == mail.__name__)


def test_a_host_that_cannot_be_spelt_is_our_fault_but_such_an_address_is_final(smtp, settings):
    with pytest.raises(GiveUp):
        send("ana\n@example.com")
    settings.EMAIL_HOST = "mail..example"  # refused before any look-up
    with pytest.raises(TryLater):
        send()
