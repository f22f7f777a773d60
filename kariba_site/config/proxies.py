"""The proxies that may say who is calling."""

from ipaddress import IPv4Network, IPv6Network, ip_network

from django.core.exceptions import ImproperlyConfigured

from kariba_site.config.environment import Environment


def networks(env: Environment, name: str) -> list[IPv4Network | IPv6Network]:
    try:
        found = [ip_network(each) for each in env.text(name).replace(",", " ").split()]
    except ValueError:
        example = "127.0.0.1, 10.0.0.0/8"
        raise ImproperlyConfigured(f"{name} must list addresses or networks: {example}") from None
    if any(network.prefixlen == 0 for network in found):
        raise ImproperlyConfigured(f"{name} may not trust every address: name your proxies.")
    return found
