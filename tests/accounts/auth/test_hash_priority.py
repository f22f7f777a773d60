"""One name's run of sign-ins gives way to other requests, and nobody else's does."""

import os
import sys
from collections import deque

import pytest
from django.contrib.auth.hashers import Argon2PasswordHasher

from accounts.lib import priority
from accounts.services import sign_in
from kariba_site import settings as real_settings
from tests.support.api import PASSWORD, ok, refusal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="threads share a priority")

USUAL = os.nice(0)
LOW = min(USUAL + priority.NICENESS, 19)


@pytest.fixture
def niceness(settings, monkeypatch):
    """That of each real hash, in order."""
    settings.PASSWORD_HASHERS = real_settings.PASSWORD_HASHERS
    monkeypatch.setattr(sign_in, "_latest_tries", deque())
    seen = []

    def noting(method):
        def noted(*arguments):
            seen.append(os.nice(0))
            return method(*arguments)

        return noted

    for name in ("encode", "verify"):
        monkeypatch.setattr(Argon2PasswordHasher, name, noting(getattr(Argon2PasswordHasher, name)))
    return seen


def ask(visitor, action, username):
    return visitor.post(f"/auth/{action}", {"username": username, "password": PASSWORD})


def test_only_a_names_run_of_sign_ins_has_a_low_priority(visitor, niceness):
    for name in ("ana", "bobo"):
        ok(ask(visitor, "register", name), 201)
    for name in ("ana", "Ana", "ANA", "ana", "bobo", "ana"):
        ok(ask(visitor, "login", name))
    ok(ask(visitor, "register", "chipo"), 201)
    assert niceness == [USUAL] * 5 + [LOW, USUAL, LOW, USUAL]


def test_an_unknown_name_is_treated_alike(visitor, niceness):
    for _ in range(4):
        assert refusal(ask(visitor, "login", "nobody"))[1] == "invalid_credentials"
    assert niceness == [USUAL, USUAL, USUAL, LOW]
