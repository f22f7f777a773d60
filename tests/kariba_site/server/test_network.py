from types import SimpleNamespace

import ifaddr
import pytest

from kariba_site.server import network


def listening_on(host):
    return SimpleNamespace(getsockname=lambda: (host, 8000))


@pytest.mark.parametrize(
    ("host", "interfaces", "routed", "expected"),
    [
        ("0.0.0.0", {"docker0": "172.17.0.1", "en0": "10.0.0.5"}, [], "10.0.0.5"),
        ("0.0.0.0", {"tun0": "10.8.0.2", "wlan0": "10.0.0.5"}, ["tun0"], "10.0.0.5"),
        ("0.0.0.0", {"eth0": "192.168.7.2", "wlan0": "10.0.0.5"}, ["wlan0"], "10.0.0.5"),
        ("0.0.0.0", {"en0": "10.0.0.5", "en1": "192.168.1.5"}, [], "192.168.1.5"),
        ("0.0.0.0", {"lo": "127.0.0.1", "en0": "169.254.3.4", "en1": "fd00::5"}, [], None),
        ("::", {"en0": "10.0.0.5", "en1": "fe80::1", "en2": "fd00::5"}, [], "[fd00::5]"),
        ("10.0.0.6", {"en0": "192.168.1.5"}, [], "10.0.0.6"),
        ("127.0.0.1", {"en0": "192.168.1.5"}, [], None),
    ],
)
def test_the_address_for_other_devices(monkeypatch, host, interfaces, routed, expected):
    adapters = [
        ifaddr.Adapter(name, name, [ifaddr.IP((ip, 0, 0) if ":" in ip else ip, 24, name)])
        for name, ip in interfaces.items()
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr(network, "_interfaces_to_a_router", lambda: set(routed))
    assert network.public_url(listening_on(host)) == (expected and f"http://{expected}:8000")
