"""Reading where mail goes, and who sends it."""

from email.utils import formataddr, parseaddr
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.mail.message import sanitize_address
from django.core.validators import validate_email

from kariba_site.config.environment import Environment

PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465, "smtp+ssl": 465}


class MailServer(NamedTuple):
    host: str = ""
    port: int = 0
    user: str = ""
    password: str = ""
    starttls: bool = False
    tls: bool = False


def mail_server(env: Environment, name: str) -> MailServer:
    if not (url := env.url(name, *PORTS)):
        return MailServer()
    parts = urlsplit(url)
    if not parts.hostname or parts.path.strip("/") or parts.query or parts.fragment:
        raise ImproperlyConfigured(f"{name} must look like smtp+tls://user:password@host:587")
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    tls = parts.scheme in ("smtps", "smtp+ssl")
    # A password never crosses a network in the clear.
    exposed = bool(password) and parts.hostname not in ("localhost", "127.0.0.1", "::1")
    starttls = not tls and (exposed or parts.scheme == "smtp+tls")
    port = parts.port or PORTS[parts.scheme]
    return MailServer(parts.hostname, port, user, password, starttls, tls)


def sender(env: Environment, name: str, base_url: str) -> str:
    if not (text := env.text(name)):
        host = urlsplit(base_url).hostname or ""
        is_domain = host.isascii() and host[-1:].isalpha() and ":" not in host
        return f"Kariba <kariba@{host if is_domain else 'localhost'}>"
    try:
        shown, address = parseaddr(sanitize_address(text, "utf-8"))
        validate_email(address)
    except (ValueError, ValidationError):
        raise ImproperlyConfigured(f"{name} must look like Kariba <play@kariba.example>") from None
    return formataddr((shown, address))
