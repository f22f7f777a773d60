import asyncio
import email
import email.policy
import smtplib
import socket
from uuid import uuid4

import pytest

from accounts.lib import mail
from accounts.lib.send_errors import GiveUp, TryLater
from games.notifications import leases
from tests.support.smtp import text_of

MAIL_ID = uuid4()


def send(subject="Здравей", line="Ред.", address="ana@example.com"):
    section = mail.Section(subject, [line], "https://kariba.example/", "Open")
    mail.send(MAIL_ID, address, subject, [section])


def test_text_stays_text_in_headers_and_html(smtp):
    send("Ей\r\nBcc: eve@example.com", "<b>бобо</b> & co")
    [sent] = smtp.mails
    assert (sent["Subject"], sent["Bcc"]) == ("Ей Bcc: eve@example.com", None)
    assert "<b>бобо</b> & co" in text_of(sent)
    assert "&lt;b&gt;бобо&lt;/b&gt; &amp; co" in text_of(sent, "html")


def test_a_line_longer_than_smtp_allows_arrives_whole(smtp):
    send("бобо" * 200, "бобо " * 400)
    assert smtp.mails[0]["Subject"] == "бобо" * 200
    assert "бобо " * 400 in text_of(smtp.mails[0])


def test_a_repeat_has_the_same_message_id_and_the_set_sender(smtp, settings):
    settings.DEFAULT_FROM_EMAIL = "Club <play@club.example>"
    send()
    send()
    seen = [(each["Message-ID"], each["From"]) for each in smtp.mails]
    assert seen == [(f"<{MAIL_ID.hex}@club.example>", "Club <play@club.example>")] * 2


@pytest.mark.parametrize(("code", "failure"), [(451, TryLater), (530, TryLater), (554, GiveUp)])
def test_only_a_permanent_refusal_is_final_and_its_words_are_not_shown(smtp, code, failure):
    smtp.refusals.append(f"{code} inner.host says no")
    with pytest.raises(failure, match=rf"^The mail server refused the mail \({code}\)\.$"):
        send()


def test_a_server_that_says_nothing_is_tried_later(smtp, settings, monkeypatch):
    monkeypatch.setattr(mail, "TIMEOUT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_PORT = silent.getsockname()[1]
        with pytest.raises(TryLater):
            send()


def test_a_password_is_not_sent_to_a_server_that_lacks_the_tls_asked_for(smtp, settings):
    settings.EMAIL_USE_TLS = True
    settings.EMAIL_HOST_USER = settings.EMAIL_HOST_PASSWORD = "kariba"
    with pytest.raises(TryLater):
        send()
    assert smtp.mails == []


def test_without_a_server_each_mail_is_one_file(settings, tmp_path):
    settings.EMAIL_BACKEND = "accounts.lib.mail.FolderBackend"
    settings.EMAIL_FILE_PATH = tmp_path / "mail"
    send()
    send()
    [file] = [each for each in tmp_path.rglob("*") if each.is_file()]
    assert file == tmp_path / "mail" / f"{MAIL_ID.hex}.eml"
    saved = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
    assert saved["Subject"] == "Здравей"


def test_a_server_that_is_slow_to_accept_is_waited_for(smtp, monkeypatch):
    timeouts, data = [], smtplib.SMTP.data

    def noting_the_timeout(client, message):
        timeouts.append(client.sock.gettimeout())
        return data(client, message)

    monkeypatch.setattr(smtplib.SMTP, "data", noting_the_timeout)
    send()
    assert timeouts == [mail.LIMIT_SECONDS] != [mail.TIMEOUT_SECONDS]


def test_steps_that_are_each_in_time_cannot_outlast_the_lease(smtp, monkeypatch):
    assert leases.LEASE.total_seconds() > mail.LIMIT_SECONDS

    async def drip(server, session, envelope):
        for _ in range(1000):
            await server.push("250-Still here")
            await asyncio.sleep(0.02)  # the pace of the drip: the client hangs up long before
        return "250 OK"

    monkeypatch.setattr(mail, "LIMIT_SECONDS", 1)
    smtp.handle_DATA = drip
    with pytest.raises(TryLater):
        send()


def test_smtp_is_given_only_seven_bits_in_lines_that_it_allows(smtp):
    given = []

    async def keep(server, session, envelope):
        given.append(envelope.content)
        return "250 OK"

    smtp.handle_DATA = keep
    send(line="Ред = ред.")
    send("бобо" * 200, "бобо " * 400)
    for content in given:
        assert content.isascii()
        assert content.count(b"\n") == content.count(b"\r\n")
        assert max(map(len, content.splitlines())) <= 998
    assert "Ред = ред." in text_of(email.message_from_bytes(given[0], policy=email.policy.default))


@pytest.mark.parametrize(
    ("code", "failure"), [(450, TryLater), (552, TryLater), (530, TryLater), (550, GiveUp)]
)
def test_a_refused_recipient_is_final_only_if_the_refusal_is(smtp, code, failure):
    async def refuse(*_):
        return f"{code} No"

    smtp.handle_RCPT = refuse
    with pytest.raises(failure):
        send()


def test_one_click_is_not_promised_for_a_link_without_https(smtp):
    mail.send(MAIL_ID, "ana@example.com", "Hello", [], "http://kariba.example/unsubscribe/k")
    [sent] = smtp.mails
    assert sent["List-Unsubscribe"]
    assert "List-Unsubscribe-Post" not in sent
