from uuid import UUID

import pytest
from django.core.management import CommandError, call_command

from accounts.auth import mfa
from kariba_site.moderation.models import AuditEntry
from tests.support.api import PASSWORD, ok, refusal
from tests.support.second_factor import App
from tests.support.staff import Staff


def test_the_password_alone_works_again_and_the_trail_says_why(ana, bobo, visitor, settings):
    settings.STAFF_MFA = False
    App.set_up(ana)
    old = App.set_up(bobo)
    account = {"username": "бобо", "password": PASSWORD}
    assert refusal(visitor.post("/auth/login", account)) == (401, "mfa_required")

    call_command("resetmfa", "Бобо", reason="бобо lost the phone")
    ok(visitor.post("/auth/login", account))
    assert mfa.is_on(ana.user)
    App.set_up(bobo)
    assert not mfa.check(bobo.user, old.recovery_codes[0])

    entry = AuditEntry.objects.get()
    assert (entry.actor, entry.action, entry.user) == (UUID(int=0), "reset_mfa", bobo.user.id)
    assert entry.reason == f"<{bobo.user.id}> lost the phone"
    trail = Staff.hired("mod").page("audit", action="reset_mfa").text
    assert "lost the phone" in trail
    assert "(the command line)" in trail


@pytest.mark.parametrize(
    ("name", "reason", "error"),
    [
        ("nobody", "lost", "Nobody is named"),
        ("\udcff", "lost", "Nobody is named"),
        ("бобо", "lost", "no second factor"),
        ("ana", " ", "--reason"),
    ],
)
def test_a_refusal_changes_nothing(ana, bobo, name, reason, error):
    App.set_up(ana)
    with pytest.raises(CommandError, match=error):
        call_command("resetmfa", name, reason=reason)
    assert mfa.is_on(ana.user)
    assert not AuditEntry.objects.exists()
