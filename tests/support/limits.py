"""Reaching the rate limits in a test."""

import pytest
from django.test import Client

from accounts.ratelimit import limits, rules
from tests.support.api import Player, refusal


@pytest.fixture(autouse=True)
def _fresh_request_counters(monkeypatch):
    """They count in memory, which no rollback clears."""
    for name in ("SIGNED_IN", "ANONYMOUS"):
        monkeypatch.setattr(rules, name, limits.BatchedCounter(getattr(rules, name).name))


@pytest.fixture
def lower(monkeypatch, clock):
    """`lower(matches=2)` makes a limit quick to reach."""

    def lower(**sizes):
        for name, most in sizes.items():
            monkeypatch.setitem(limits.LIMITS, name, limits.LIMITS[name]._replace(most=most))

    return lower


@pytest.fixture
def no_rate_limits(settings):
    """For a test that floods, counts queries, or sends requests inside a transaction."""
    settings.RATE_LIMITS = False


def caller_at(address):
    visitor = Player()
    visitor.client = Client(REMOTE_ADDR=address)
    return visitor


def wait_of(response):
    assert refusal(response) == (429, "rate_limited")
    assert int(response["Retry-After"]) == response.json()["retry_after"]
    return int(response["Retry-After"])
