"""The one way that mail leaves: as text and HTML, over SMTP or into a folder."""

import logging
import quopri
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parseaddr
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from django.conf import settings
from django.core.mail import EmailMessage, EmailMultiAlternatives, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.core.mail.message import sanitize_address
from django.template.loader import render_to_string
from django.utils.translation import get_language

from accounts.lib import smtp
from accounts.lib.send_errors import GiveUp, TryLater

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10  # for each step of connecting
LIMIT_SECONDS = 25  # for everything: within a lease, or a second worker would send it too


class Section(NamedTuple):
    """Plain text, which the HTML part escapes."""

    title: str
    lines: Sequence[str]
    url: str
    action: str  # the link's words


class Mail(EmailMultiAlternatives):
    seven_bit = False

    def message(self) -> Any:
        """Leaves headers unfolded: some readers miss a List-Unsubscribe on a new line."""
        message = super().message()
        message.policy = message.policy.clone(max_line_length=998)
        for part in message.walk():
            if self.seven_bit and part["Content-Transfer-Encoding"] == "8bit":
                _quote(part)
        return message


def _quote(part: Any) -> None:
    part.set_payload(quopri.encodestring(part.get_payload(decode=True)).decode())
    part.replace_header("Content-Transfer-Encoding", "quoted-printable")


def send(
    mail_id: UUID, address: str, subject: str, sections: Sequence[Section], unsubscribe: str = ""
) -> None:
    """Every attempt under one `mail_id` has one Message-ID, so a mailbox can drop a repeat."""
    subject = " ".join(subject.split())
    context = {"subject": subject, "sections": sections, "unsubscribe": unsubscribe}
    text = render_to_string("accounts/mail.txt", context)
    html = render_to_string("accounts/mail.html", {**context, "language": get_language()})
    mail = Mail(subject, text, to=[address])
    mail.extra_headers = _headers(mail_id, unsubscribe)
    mail.attach_alternative(html, "text/html")
    try:
        sanitize_address(address, "utf-8")
    except ValueError as error:
        raise GiveUp("Mail cannot be written to this address.") from error
    try:
        _hand_over(mail)
    except (OSError, ValueError) as error:  # smtplib's errors are among these
        raise _logged_failure(mail_id, error) from error


def _headers(mail_id: UUID, unsubscribe: str) -> dict[str, str]:
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    headers = {"Message-ID": f"<{mail_id.hex}@{domain}>", "Auto-Submitted": "auto-generated"}
    if unsubscribe:
        headers["List-Unsubscribe"] = f"<{unsubscribe}>"
    if unsubscribe.startswith("https:"):  # RFC 8058 allows one click to no other
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return headers


def _hand_over(mail: Mail) -> None:
    connection = get_connection(timeout=TIMEOUT_SECONDS)
    watchdog = threading.Timer(LIMIT_SECONDS, _hang_up, [connection])
    watchdog.daemon = True
    watchdog.start()
    try:
        connection.open()
        if line := _socket_of(connection):  # to give up on a slow "accepted" is to send it twice
            line.settimeout(LIMIT_SECONDS)
            mail.seven_bit = True  # Django never asks for 8BITMIME (RFC 5321, 2.4)
        connection.send_messages([mail])
    finally:
        with suppress(OSError):  # a rude goodbye must not get an accepted mail sent again
            connection.close()
        watchdog.cancel()


def _socket_of(backend: BaseEmailBackend) -> socket.socket | None:
    client = getattr(backend, "connection", None) or getattr(backend, "_partial_connection", None)
    return getattr(client, "sock", None)


def _hang_up(backend: BaseEmailBackend) -> None:
    if line := _socket_of(backend):
        with suppress(OSError):
            socket.socket.shutdown(line, socket.SHUT_RDWR)  # beneath TLS, which is in use


def _logged_failure(mail_id: UUID, error: Exception) -> GiveUp | TryLater:
    """Logs the server's code and words for the host. The player is shown the code alone."""
    reply = smtp.reply_in(error)
    if reply is None:
        cause = error if isinstance(error, OSError) else "check EMAIL_URL"
        logger.warning("Mail %s was not sent: %s: %s", mail_id, type(error).__name__, cause)
        return TryLater("The mail server could not be reached.")
    logger.warning("Mail %s was not sent: %s %s", mail_id, reply.code, reply.words)
    if not reply.step:
        return TryLater(f"The mail server turned this site away ({reply.code}).")
    failure = GiveUp if reply.is_final else TryLater
    return failure(f"The mail server refused the mail ({reply.code}).")


class FolderBackend(BaseEmailBackend):
    """With no mail server: a file for each mail, which any mail program opens."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        folder = Path(settings.EMAIL_FILE_PATH)
        folder.mkdir(mode=0o700, exist_ok=True)
        for mail in email_messages:
            draft = folder.parent / f".mail-{uuid4().hex}"  # so that no reader sees half a mail
            draft.write_bytes(mail.message().as_bytes())
            name = mail.extra_headers.get("Message-ID", uuid4().hex).strip("<").partition("@")[0]
            draft.replace(folder / f"{name}.eml")
        return len(email_messages)
