"""Where a request comes from, as far as rate limits care."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

from django.conf import settings
from django.http import HttpRequest

Address = IPv4Address | IPv6Address


def address_of(request: HttpRequest) -> str:
    return address_in(request.META)


def address_in(environ: Mapping[str, Any]) -> str:
    """Gives the nearest hop that is no proxy of ours. Whatever stands before it may be forged."""
    address = _parse(environ.get("REMOTE_ADDR", ""))
    hops = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")
    while address and _is_proxy(address) and hops and (earlier := _parse(hops.pop())):
        address = earlier
    if isinstance(address, IPv6Address):  # one household has a whole /64
        return str(IPv6Network((int(address), 64), strict=False))
    return str(address or "unknown")


def _is_proxy(address: Address) -> bool:
    return any(address in network for network in settings.TRUSTED_PROXIES)


def _parse(hop: str) -> Address | None:
    """Reads one hop's address, with or without the port that some proxies add."""
    for text in (hop, hop.rpartition(":")[0]):
        with suppress(ValueError):
            address = ip_address(text.strip(" \t[]"))
            return getattr(address, "ipv4_mapped", None) or address
    return None
