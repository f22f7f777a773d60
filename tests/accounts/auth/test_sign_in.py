import hashlib
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from accounts.models import Token, User
from kariba_site import settings as real_settings
from tests.support.api import PASSWORD, Player, faults, ok, refusal

NOW = datetime(2027, 1, 7, 18, 30, tzinfo=UTC)


def register(visitor, username="ana", password=PASSWORD, **more):
    return visitor.post("/auth/register", {"username": username, "password": password, **more})


def log_in(visitor, username="ana", password=PASSWORD, **more):
    return visitor.post("/auth/login", {"username": username, "password": password, **more})


def test_registering_gives_a_token_for_the_new_account(visitor):
    with time_machine.travel(NOW, tick=False):
        answer = ok(register(visitor, " Ana ", email="ana@example.com"), 201)
        assert ok(Player(answer["token"]).get("/me")) == answer["user"]
    assert answer["expires_at"] == "2027-07-06T18:30:00.000000Z"
    assert (answer["user"]["username"], answer["user"]["email"]) == ("Ana", "ana@example.com")


def test_a_code_that_is_not_needed_does_no_harm(visitor):
    ok(register(visitor, code="K7M-2QX-9DW"), 201)
    ok(log_in(visitor, code=None))


@pytest.mark.parametrize("password", ["x7#k", "password", "9081726354", "anastasia1", "x" * 257])
def test_a_weak_or_endless_password_is_refused(visitor, password):
    assert list(faults(register(visitor, "anastasia", password))) == ["password"]
    assert not User.objects.exists()


def test_passwords_are_kept_as_argon2(visitor, settings):
    settings.PASSWORD_HASHERS = real_settings.PASSWORD_HASHERS
    ok(register(visitor), 201)
    assert User.objects.get().password.startswith("argon2$argon2id$")
    ok(log_in(visitor))


def test_the_database_holds_only_a_digest_of_a_token(ana):
    stored = Token.objects.values().get()
    assert stored["digest"] == hashlib.sha256(ana.token.encode()).hexdigest()
    assert ana.token not in str(stored)
    assert refusal(Player(stored["digest"]).get("/me")) == (401, "not_authenticated")


def test_a_name_logs_in_however_it_is_typed(visitor, ana):
    assert ok(log_in(visitor, " ＡＮＡ "))["user"]["id"] == str(ana.user.id)


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(visitor, ana):
    wrong_name, wrong_password = log_in(visitor, "nobody"), log_in(visitor, password=f"{PASSWORD} ")
    assert refusal(wrong_name) == (401, "invalid_credentials")
    assert wrong_name.json() == wrong_password.json()


def test_logging_out_ends_that_token_only(visitor, ana):
    phone = Player(ok(log_in(visitor))["token"])
    ok(ana.post("/auth/logout"), 204)
    assert refusal(ana.get("/me")) == (401, "not_authenticated")
    ok(phone.get("/me"))


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer nonsense", "Basic YTpi", "Bearer é"])
def test_a_missing_or_unknown_token_is_asked_for(visitor, header):
    response = visitor.get("/me", {"Authorization": header})
    assert refusal(response) == (401, "not_authenticated")
    assert response["WWW-Authenticate"] == "Bearer"


def test_a_token_lapses_180_days_after_its_last_use(sign_up):
    with time_machine.travel(NOW, tick=False) as clock:
        ana = sign_up("ana")
        for _ in range(2):
            clock.shift(timedelta(days=180, seconds=-1))
            ok(ana.get("/me"))
        clock.shift(timedelta(days=180))
        assert refusal(ana.get("/me")) == (401, "token_expired")
        ok(log_in(ana))  # with the lapsed token still in the header


def test_a_closed_account_cannot_get_in(visitor, ana):
    User.objects.update(is_active=False)
    assert refusal(ana.get("/me")) == (401, "not_authenticated")
    assert refusal(log_in(visitor)) == (401, "invalid_credentials")


def test_a_token_does_only_what_its_scopes_allow(ana):
    Token.objects.update(scopes="read")
    ok(ana.get("/me"))
    assert refusal(ana.post("/matches")) == (403, "forbidden")
