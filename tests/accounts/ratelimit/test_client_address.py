import pytest
from django.core.exceptions import ImproperlyConfigured

from accounts.ratelimit.client_address import address_of
from kariba_site.config.environment import Environment
from kariba_site.config.proxies import networks

NAME = "KARIBA_TRUSTED_PROXIES"


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        ("192.0.2.1", "", "192.0.2.1"),
        ("192.0.2.1", "198.51.100.7", "192.0.2.1"),
        ("192.0.2.1", "10.0.0.1", "192.0.2.1"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "198.51.100.7", "198.51.100.7"),
        ("10.0.0.1", "203.0.113.9, 198.51.100.7", "198.51.100.7"),
        ("10.0.0.1", "203.0.113.9, 198.51.100.7, 10.0.0.2", "198.51.100.7"),
        ("10.0.0.1", "203.0.113.9, unknown", "10.0.0.1"),
        ("10.0.0.1", "198.51.100.7:4711", "198.51.100.7"),
        ("::ffff:10.0.0.1", "::ffff:198.51.100.7", "198.51.100.7"),
        ("::1", "[2001:db8:1:2:3::4]:4711", "2001:db8:1:2::/64"),
        ("2001:db8:1:2:ffff::1", "", "2001:db8:1:2::/64"),
        ("fe80::1%eth0", "", "fe80::/64"),
        ("", "198.51.100.7", "unknown"),
    ],
)
def test_the_caller_is_the_nearest_hop_that_is_not_ours(rf, settings, peer, forwarded, address):
    settings.TRUSTED_PROXIES = networks(Environment({NAME: "10.0.0.0/8, ::1"}), NAME)
    assert address_of(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == address


@pytest.mark.parametrize("value", ["nginx", "1", "10.0.0.1/8", "0.0.0.0/0", "::/0", "*"])
def test_a_bad_list_of_proxies_names_its_setting(value):
    with pytest.raises(ImproperlyConfigured, match=NAME):
        networks(Environment({NAME: value}), NAME)
