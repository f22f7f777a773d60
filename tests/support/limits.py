"""Turning the rate limits on for a test."""

import pytest
from django.test import Client

from accounts.ratelimit import costs, limits
from tests.support.api import Player, refusal


@pytest.fixture
def lower(settings, monkeypatch, clock):
    """Turns limits on, with fresh meters. `lower(matches=2)` makes one quick to reach."""
    settings.RATE_LIMITS = True
    for meter in ("SIGNED_IN", "ANONYMOUS"):
        monkeypatch.setattr(costs, meter, limits.Meter(getattr(costs, meter).name))

    def lower(**sizes):
        for name, most in sizes.items():
            monkeypatch.setitem(limits.LIMITS, name, limits.LIMITS[name]._replace(most=most))

    return lower


def caller_at(address):
    visitor = Player()
    visitor.client = Client(REMOTE_ADDR=address)
    return visitor


def wait_of(response):
    assert refusal(response) == (429, "rate_limited")
    assert int(response["Retry-After"]) == response.json()["retry_after"]
    return int(response["Retry-After"])
