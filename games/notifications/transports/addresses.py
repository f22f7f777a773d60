"""The address guard: a user's URL must never lead into the network that the server is in."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ipaddress import IPv4Address, ip_address, ip_network

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import invalid

MAX_LENGTH = 2000
LOOKUP_SECONDS = 2  # while a request waits

_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")  # resolvers read 0x7f.1 as an address
_LOCAL_ENDINGS = {"localhost", "localdomain", "local", "internal", "lan", "arpa"}
_UNOWNED_ENDINGS = {"example", "invalid"}  # RFC 2606: there is nobody to ask about

# NAT64 and mapped addresses lie outside this. Teredo and 6to4 lie inside, and hide IPv4 ones.
_IPV6_UNICAST = ip_network("2000::/3")
_SPECIAL = [
    ip_network(block)
    for block in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]


class BadAddress(Exception):
    """A URL that may not be used. The message never quotes it, as it may be a secret."""


def is_public(text: str) -> bool:
    address = ip_address(text)
    unicast = not address.is_multicast if address.version == 4 else address in _IPV6_UNICAST
    return unicast and address.is_global and not any(address in block for block in _SPECIAL)


def check(text: str) -> None:
    """Refuses a new URL that is not public. A name that does not resolve yet is let through."""
    url = parse(text)
    with suppress(OSError):
        resolve(url, LOOKUP_SECONDS)


def require_public(field: str, text: str) -> None:
    """Refuses a new URL that fails `check`. It may look a name up, so hold no lock."""
    checks.exact_text(field, text, MAX_LENGTH)
    try:
        check(text)
    except BadAddress as error:
        raise invalid(field, "bad_address", str(error)) from None


def parse(text: str) -> httpx.URL:
    url = _well_formed(text)
    if url.scheme != "https" and not (url.scheme == "http" and settings.WEBHOOK_ALLOW_PRIVATE):
        raise BadAddress(_("The address must start with https://"))
    if url.userinfo:
        raise BadAddress(_("The address may not hold a user name or password."))
    return url


def resolve(url: httpx.URL, seconds: float) -> list[str]:
    """The IP addresses to connect to. Looking the name up again would undo the check."""
    host = url.raw_host.decode()
    literal = _is_literal(host)
    guarded = not settings.WEBHOOK_ALLOW_PRIVATE
    if guarded and not literal and _is_local_name(host):
        raise _not_public()
    found = [host] if literal else _look_up(host, seconds)
    if guarded and not all(map(is_public, found)):
        raise _not_public()
    return found


def _not_public() -> BadAddress:
    return BadAddress(_("The address is not on the public internet."))


def _well_formed(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        host = url.raw_host.decode()
        named = url.host and len(host) < 254 and (_is_literal(host) or _NAME.fullmatch(host))
        if named and (url.port is None or 0 < url.port < 65536) and not re.search(r"\s", text):
            return url
    raise BadAddress(_("Send a whole URL, such as https://hooks.example/kariba"))


def _is_literal(host: str) -> bool:
    try:
        return isinstance(ip_address(host), IPv4Address) or "%" not in host
    except ValueError:
        return False


def _is_local_name(host: str) -> bool:
    rest, ending = _split(host)
    return not rest or ending in _LOCAL_ENDINGS or bool(_NUMBER.fullmatch(ending))


def _split(host: str) -> tuple[str, str]:
    rest, _dot, ending = host.removesuffix(".").rpartition(".")
    return rest, ending


def _look_up(host: str, seconds: float) -> list[str]:
    if _split(host)[1] in _UNOWNED_ENDINGS:
        raise socket.gaierror(socket.EAI_NONAME, "reserved name")
    # The system's resolver takes no time limit, so a slow one is left behind on its thread.
    pool = ThreadPoolExecutor(1, "lookup")
    answer = pool.submit(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    pool.shutdown(wait=False)
    return list(dict.fromkeys(str(each[4][0]) for each in answer.result(seconds)))
