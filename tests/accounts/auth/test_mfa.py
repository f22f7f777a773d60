from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.cache import cache

from tests.support.api import PASSWORD, faults, ok, refusal
from tests.support.second_factor import App

PROOF = {"password": PASSWORD}
WRONG, NEEDED = (401, "invalid_credentials"), (401, "mfa_required")


@pytest.fixture
def app(clock, ana):
    return App.set_up(ana)


@pytest.fixture
def log_in(visitor):
    return lambda **more: visitor.post("/auth/login", {"username": "ana", **PROOF, **more})


def test_nothing_changes_until_the_apps_code_confirms_the_setup(clock, ana, log_in):
    setup = ok(ana.post("/me/mfa", PROOF))
    app = App(parse_qs(urlsplit(setup["uri"]).query)["secret"][0])
    assert faults(ana.post("/me/mfa/confirm", {"code": app.code(5)})) == {"code": ["wrong"]}
    ok(log_in())
    ok(ana.post("/me/mfa/confirm", {"code": app.code()}))
    assert refusal(log_in()) == NEEDED
    assert refusal(log_in(code=app.code())) == WRONG


def test_a_setup_needs_the_password_and_lapses(clock, ana):
    assert refusal(ana.post("/me/mfa", {"password": "a guess"})) == WRONG
    app = App(ok(ana.post("/me/mfa", PROOF))["secret"])
    clock.skip(minutes=16)
    assert faults(ana.post("/me/mfa/confirm", {"code": app.code()})) == {"code": ["expired"]}


def test_a_second_factor_cannot_be_replaced_by_another_setup(ana, app):
    assert faults(ana.post("/me/mfa", PROOF)) == {"code": ["on"]}


def test_a_code_works_once_whatever_the_cache_forgets(app, log_in):
    code = app.code()
    ok(log_in(code=f"{code[:3]} {code[3:]}"))
    cache.clear()
    assert refusal(log_in(code=code)) == WRONG


def test_a_clock_may_be_one_step_off_and_no_more(app, log_in):
    assert refusal(log_in(code=app.code(2))) == WRONG
    ok(log_in(code=app.code(1)))


@pytest.mark.parametrize("code", ["-", "я", "١٢٣٤٥٦", "0" * 64])
def test_a_strange_code_is_just_wrong(app, log_in, code):
    assert refusal(log_in(code=code)) == WRONG


def test_a_wrong_password_neither_tells_of_the_factor_nor_uses_up_a_code(app, log_in):
    assert refusal(log_in(password="a guess")) == WRONG
    assert refusal(log_in(password="a guess", code=app.code())) == WRONG
    ok(log_in(code=app.code()))


def test_a_recovery_code_works_once(ana, app, log_in):
    ok(log_in(code=app.recovery_codes[3]))
    assert refusal(log_in(code=app.recovery_codes[3])) == WRONG
    assert ok(ana.get("/me/mfa")) == {"on": True, "recovery_codes_left": 9}


def test_new_recovery_codes_end_the_old(ana, app, log_in):
    new = ok(ana.post("/me/mfa/recovery-codes", PROOF | {"code": app.code()}))["recovery_codes"]
    assert refusal(log_in(code=app.recovery_codes[0])) == WRONG
    ok(log_in(code=new[0]))


def test_what_needs_the_password_needs_the_code_too(ana, app):
    assert refusal(ana.post("/me/mfa/off", PROOF)) == NEEDED
    assert refusal(ana.post("/me/mfa/recovery-codes", PROOF)) == NEEDED
    assert refusal(ana.post("/me/password", PROOF | {"new_password": "otters-at-9"})) == NEEDED
    assert refusal(ana.patch("/me", PROOF | {"email": "ana@example.com"})) == NEEDED


def test_turning_it_off_ends_the_recovery_codes_too(ana, app, log_in):
    ok(ana.post("/me/mfa/off", PROOF | {"code": app.code()}), 204)
    assert ok(ana.get("/me/mfa")) == {"on": False, "recovery_codes_left": 0}
    assert faults(ana.post("/me/mfa/recovery-codes", PROOF)) == {"code": ["off"]}
    ok(log_in())
