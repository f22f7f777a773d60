"""SMTP: a greeting that strict relays accept, any password, and whose fault a refusal is."""

import re
import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator
from email.utils import parseaddr
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail.backends import smtp
from django.core.mail.utils import DNS_NAME

FULL_NAME = re.compile(r"([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*[a-z0-9]", re.IGNORECASE)
PRIVATE_ENDINGS = (".arpa", ".internal", ".local", ".localdomain", ".localhost")

# RFC 3463: no such mailbox or domain, a closed mailbox, or a mail too big or malformed.
FINAL_STATUS = re.compile(r"5\.(1\.(1|2|3|4|6|10)|2\.(1|3)|3\.4|6\.\d+)")
STATUS = re.compile(r"#?([45]\.\d{1,3}\.\d{1,3})\b")
# Exim and others send no such status, and use 550 for the sender's faults too.
SENDERS_FAULT = re.compile(
    r"\b(relay|sender|helo|ehlo|auth|quota|limit|not verified|block|blacklist)", re.IGNORECASE
)


class Backend(smtp.EmailBackend):
    """Django's backend greets with whatever the machine is called: in a container, a bare id."""

    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _TlsClient if self.use_ssl else _Client

    @property
    def ssl_context(self) -> ssl.SSLContext:
        return _trusting(ssl.get_default_verify_paths())


@cache
def _trusting(_paths: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    """One context for all mail: reading the certificates costs more than all else in sending."""
    return ssl.create_default_context()


class _Client(smtplib.SMTP):
    def ehlo(self, name: str = "") -> tuple[int, bytes]:
        """Greets with a full name, or else with our address (RFC 5321, 4.1.4). HELO does too."""
        self.local_hostname = next(filter(_is_full_name, _own_names()), "") or self._address()
        return super().ehlo(name)

    def _address(self) -> str:
        address = self.sock.getsockname()[0].partition("%")[0] if self.sock else "127.0.0.1"
        return f"[IPv6:{address}]" if ":" in address else f"[{address}]"

    def login(self, user: str, password: str, **options: Any) -> tuple[int, bytes]:
        """Signs in with UTF-8 (RFC 4616) where smtplib, which knows only ASCII, cannot."""
        if (user + password).isascii():
            return super().login(user, password, **options)
        self.ehlo_or_helo_if_needed()
        offered = self.esmtp_features.get("auth", "").upper().split()
        if "PLAIN" in offered:
            mechanism, answers = "PLAIN", [f"\0{user}\0{password}"]
        elif "LOGIN" in offered:
            mechanism, answers = "LOGIN", [user, password]
        else:
            raise smtplib.SMTPNotSupportedError("The server offers neither AUTH PLAIN nor LOGIN.")
        code, words = self.docmd("AUTH", mechanism)
        while code == 334 and answers:
            code, words = self.docmd(b64encode(answers.pop(0).encode()).decode())
        if code != 235:
            raise smtplib.SMTPAuthenticationError(code, words)
        return code, words


class _TlsClient(_Client, smtplib.SMTP_SSL):
    pass


def _own_names() -> Iterator[str]:
    yield urlsplit(settings.BASE_URL).hostname or ""
    yield DNS_NAME.get_fqdn()
    yield parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]


def _is_full_name(name: str) -> bool:
    return bool(FULL_NAME.fullmatch(name)) and not name.lower().endswith(PRIVATE_ENDINGS)


class Reply(NamedTuple):
    """A mail server's refusal."""

    step: str  # RCPT, DATA, or empty for one that came before the mail was named
    code: int
    words: str  # on one line and without addresses, so that the log may hold them

    @property
    def is_final(self) -> bool:
        """Whether it refuses this recipient or this mail, which nothing on our side can mend."""
        # 530 asks for a login, and RFC 5321 (4.5.3.1.10) has a recipient's 552 mean 452.
        if not self.step or self.code < 550 or (self.step, self.code) == ("RCPT", 552):
            return False
        status = STATUS.match(self.words)
        if status and status[1] not in ("5.0.0", "5.1.0"):  # these two say only "other"
            return bool(FINAL_STATUS.fullmatch(status[1]))
        return not SENDERS_FAULT.search(self.words)


def reply_in(error: Exception) -> Reply | None:
    """What the server answered, if the error is an answer at all."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        [(code, words)] = error.recipients.values()
        return Reply("RCPT", code, _for_the_log(words))
    if isinstance(error, smtplib.SMTPResponseException):
        step = "DATA" if isinstance(error, smtplib.SMTPDataError) else ""
        return Reply(step, error.smtp_code, _for_the_log(error.smtp_error))
    return None


def _for_the_log(words: bytes | str) -> str:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    printable = "".join(each if each.isprintable() else " " for each in text[:1000])
    return " ".join("<address>" if "@" in word else word for word in printable.split())[:300]
