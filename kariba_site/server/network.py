"""Finding the address by which other devices reach this machine. Nothing is sent to find it."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path

import ifaddr

# How the interfaces of containers, virtual machines and tunnels begin their names.
VIRTUAL = (
    *("br-", "bridge", "cni", "docker", "lxc", "lxd", "podman", "vbox", "virbr", "vmnet"),
    *("tailscale", "tap", "tun", "utun", "wg", "zt"),
)
USUAL_AT_HOME = ip_network("192.168.0.0/16")


def public_url(listener: socket.socket) -> str | None:
    """Returns where another device finds the server, or None if no other device can."""
    host, port = listener.getsockname()[:2]
    bound = ip_address(host)
    address = own_address(bound.version) if bound.is_unspecified else bound
    if address is None or address.is_loopback:
        return None
    return f"http://[{address}]:{port}" if address.version == 6 else f"http://{address}:{port}"


def own_address(version: int) -> IPv4Address | IPv6Address | None:
    """Returns the address of this IP version that is likeliest to be on the home network."""
    try:
        adapters = ifaddr.get_adapters()
    except OSError:  # a sandbox may forbid the listing
        return None
    found = [
        (adapter.name, ip_address(each.ip if isinstance(each.ip, str) else each.ip[0]))
        for adapter in adapters
        for each in adapter.ips
    ]
    routed = _interfaces_to_a_router()
    usable = [
        ((name.startswith(VIRTUAL), name not in routed, address not in USUAL_AT_HOME), address)
        for name, address in found
        if address.version == version and not (address.is_loopback or address.is_link_local)
    ]
    return min(usable, key=lambda each: each[0])[1] if usable else None


def _interfaces_to_a_router() -> set[str]:
    """Returns the interfaces that have a default route. Only Linux lists them in a file."""
    with suppress(OSError):
        routes = map(str.split, Path("/proc/net/route").read_text().splitlines())
        return {name for name, destination, *_ in routes if destination == "00000000"}
    return set()
