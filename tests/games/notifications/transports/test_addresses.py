import threading

import pytest

from games.notifications.transports import addresses
from tests.support.api import fields_at_fault, ok

NOT_PUBLIC = [
    *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.1", "169.254.7.7", "172.16.0.1", "192.0.0.8"),
    *("192.0.2.1", "192.88.99.1", "192.168.1.1", "198.18.0.1", "224.0.0.1", "240.0.0.1"),
    *("255.255.255.255", "::", "::1", "::7f00:1", "::ffff:127.0.0.1", "64:ff9b::7f00:1"),
    *("64:ff9b:1::1", "2001::1", "2001:db8::1", "2002:7f00:1::", "fc00::1", "fe80::1", "fec0::1"),
    "ff0e::1",
]


@pytest.mark.parametrize("ip", NOT_PUBLIC)
def test_special_addresses_are_not_public(ip):
    assert not addresses.is_public(ip)


@pytest.mark.parametrize("ip", ["100.63.255.255", "100.128.0.0", "172.32.0.0", "2a00::1"])
def test_their_neighbours_are_public(ip):
    assert addresses.is_public(ip)


@pytest.mark.parametrize(
    "url",
    [
        *("http://hooks.example/", "ftp://hooks.example/", "hooks.example", "https://", "", None),
        *("https://127.0.0.1/", "https://[::1]/", "https://[::ffff:127.0.0.1]/", "https://0x7f.1/"),
        *("https://2130706433/", "https://0177.0.0.1/", "https://127.1/", "https://[::1%25lo]/"),
        *("https://LOCALHOST./", "https://a.localhost/", "https://redis/", "https://db.internal/"),
        *("https://ana:pw@hooks.example/", "https://hooks.example:0/", "https://a.example:65536/"),
        *("https://a..example/", "https://[/", "https://xn--a.example/", "https://a b.example/"),
        *("https://hooks.example/\r\nX: y", f"https://{'a' * 64}.example/", "https://a.example:x/"),
        pytest.param("https://hooks.example/" + "a" * 2000, id="long"),
    ],
)
def test_an_address_that_is_not_public_https_is_invalid(ana, network, url):
    assert fields_at_fault(ana.post("/me/webhooks", {"url": url})) == ["url"]
    assert network.lookups == network.tried == []


@pytest.mark.usefixtures("loopback_is_public")
def test_a_name_is_invalid_if_any_of_its_addresses_is_private(ana, network):
    network.names = {"good.test": ["127.0.0.1"], "mixed.test": ["127.0.0.1", "127.0.0.2"]}
    ok(ana.post("/me/webhooks", {"url": "https://good.test/"}), 201)
    assert fields_at_fault(ana.post("/me/webhooks", {"url": "https://mixed.test/"})) == ["url"]


def test_a_name_that_does_not_resolve_yet_is_taken(ana, network, monkeypatch):
    monkeypatch.setattr(addresses, "LOOKUP_SECONDS", 0.05)
    done = threading.Event()
    network.names["slow.test"] = lambda: done.wait(30) and ["127.0.0.1"]
    for host in ("new.test", "slow.test", "кариба.test"):
        ok(ana.post("/me/webhooks", {"url": f"https://{host}/"}), 201)
    done.set()


@pytest.mark.usefixtures("private_allowed")
def test_an_operator_may_allow_http_and_private_addresses_but_no_other_scheme(ana):
    ok(ana.post("/me/webhooks", {"url": "http://127.0.0.1:9/"}), 201)
    assert fields_at_fault(ana.post("/me/webhooks", {"url": "ftp://127.0.0.1/"})) == ["url"]
