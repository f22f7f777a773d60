"""Services refuse by themselves, whatever form or serializer stands in front of them."""

import pytest

from accounts.auth import mfa
from accounts.lib.errors import Invalid, Refusal
from accounts.models import User
from accounts.services import personal_tokens, second_factor
from kariba_site.users import erasure, profile
from tests.support import belongings
from tests.support.api import PASSWORD


@pytest.mark.parametrize(
    "mistake",
    [
        {"time_zone": "Mars"},
        {"time_zone": ""},
        {"language": "tlh"},
        {"username": "a"},
        {"email": "nobody"},
        {"email": '"a\x01"@example.com'},
    ],
)
def test_a_bad_profile_is_refused_whole(ana, mistake):
    before = User.objects.values().get()
    with pytest.raises(Invalid) as refused:
        profile.update(ana.user, password=PASSWORD, **{"username": "anna"} | mistake)
    assert [fault.field for fault in refused.value.faults] == list(mistake)
    assert User.objects.values().get() == before


@pytest.mark.parametrize(
    ("name", "scopes"),
    [(" ", ["read"]), ("a\x1b", ["read"]), ("a" * 61, ["read"]), ("bot", []), ("bot", ["rule"])],
)
def test_a_bad_personal_token_is_refused(ana, name, scopes):
    with pytest.raises(Invalid):
        personal_tokens.create(ana.user, name, scopes)
    assert ana.user.tokens.count() == 1


@pytest.mark.parametrize(
    "service",
    [erasure.confirm_and_erase, second_factor.turn_off, second_factor.replace_recovery_codes],
)
@pytest.mark.parametrize(
    ("password", "code"), [("wrong", "invalid_credentials"), (PASSWORD, "mfa_required")]
)
def test_grave_changes_need_the_password_and_the_second_factor(ana, service, password, code):
    belongings.second_factor(ana)
    with pytest.raises(Refusal) as refused:
        service(ana.user, password)
    assert refused.value.code == code
    assert mfa.is_on(User.objects.get(is_active=True))
