import re
from pathlib import Path

import pytest
from allauth.mfa.totp.internal import auth as totp
from django.db import OperationalError, transaction

from accounts import operations
from accounts.auth import mfa
from accounts.lib.errors import Refusal
from accounts.models import Tally, User
from accounts.ratelimit import counters, limits
from kariba_site.ops import pruning
from tests.kariba_site.api.test_schema import OPERATIONS, SCHEMA
from tests.support.api import PASSWORD, ok, refusal, start
from tests.support.limits import caller_at, wait_of
from tests.support.queries import statements

pytestmark = pytest.mark.usefixtures("lower")

BY_NAME = {operation["operationId"]: operation for operation in OPERATIONS.values()}


def log_in(visitor, username="ana", password="wrong", headers=None, **more):
    body = {"username": username, "password": password, **more}
    return visitor.post("/auth/login", body, headers)


def path_of(name):
    return next(path for (_, path), each in OPERATIONS.items() if each["operationId"] == name)


def statuses(count, call):
    return [call().status_code for _ in range(count)]


def test_ten_wrong_passwords_close_sign_in_until_retry_after(ana, visitor, clock):
    assert statuses(10, lambda: log_in(visitor)) == [401] * 10
    clock.skip(seconds=100)
    assert wait_of(log_in(visitor, password=PASSWORD)) == 200
    clock.skip(seconds=199)
    assert wait_of(log_in(visitor, password=PASSWORD)) == 1
    clock.skip(seconds=1)
    ok(log_in(visitor, password=PASSWORD))


def test_right_passwords_neither_count_nor_forgive_wrong_ones(ana, visitor):
    for _ in range(10):
        ok(log_in(visitor, password=PASSWORD))
        assert log_in(visitor).status_code == 401
    wait_of(log_in(visitor))


@pytest.mark.parametrize("name", ["ana", "nobody", "nobody@example.com"])
def test_another_spelling_or_a_forged_header_gets_no_more_guesses(ana, visitor, name):
    statuses(10, lambda: log_in(visitor, name))
    forged = {"X-Forwarded-For": "192.0.2.7"}
    assert wait_of(log_in(visitor, f" {name.upper()}", headers=forged)) == 300


def test_one_stranger_cannot_lock_a_player_out(ana, clock):
    guesser = caller_at("192.0.2.1")
    for _ in range(4):
        statuses(60, lambda: log_in(guesser))
        ok(log_in(caller_at("192.0.2.2"), password=PASSWORD))
        clock.skip(minutes=5)


def test_an_address_that_tries_many_names_is_stopped(lower):
    lower(sign_in_address=3)
    tries = [log_in(caller_at(f"2001:db8::{n}"), f"name{n}").status_code for n in range(4)]
    assert tries == [401, 401, 401, 429]


def test_many_addresses_that_try_one_name_are_stopped(lower):
    lower(sign_in_name=3)
    tries = [log_in(caller_at(f"192.0.2.{n}")).status_code for n in range(4)]
    assert tries == [401, 401, 401, 429]


def test_the_sign_in_page_shares_the_count_of_the_api(ana, visitor, client):
    form = {"username": "ana", "password": "wrong"}
    assert statuses(5, lambda: client.post("/login", form)) == [200] * 5
    assert statuses(6, lambda: log_in(visitor)) == [401] * 5 + [429]
    page = client.post("/login", form | {"password": PASSWORD})
    assert (page.status_code, page["Retry-After"]) == (429, "300")
    assert "Try again in 5\xa0minutes" in page.text


def test_only_someone_with_the_password_can_use_up_the_second_factor(ana, lower):
    lower(second_factor=2)
    secret, step = mfa.begin(ana.user).secret, next(totp.yield_hotp_counters_from_time())
    recovery = mfa.confirm(ana.user, totp.format_hotp_value(totp.hotp_value(secret, step)))
    for number in range(3):
        caller = caller_at(f"192.0.2.{number}")
        assert refusal(log_in(caller, code="x")) == (401, "invalid_credentials")
        assert refusal(log_in(caller, password=PASSWORD)) == (401, "mfa_required")
    ok(log_in(caller, password=PASSWORD, code=recovery[0]))
    assert statuses(2, lambda: log_in(caller, password=PASSWORD, code="x")) == [401, 401]
    wait_of(log_in(caller_at("192.0.2.9"), password=PASSWORD, code=recovery[1]))


def test_a_token_is_no_way_to_guess_the_password(ana, visitor):
    assert statuses(10, lambda: ana.post("/me/deletion", {"password": "wrong"})) == [401] * 10
    wait_of(ana.patch("/me", {"email": "ana@example.com", "password": PASSWORD}))
    ok(ana.patch("/me", {"language": "bg"}))
    ok(log_in(visitor, password=PASSWORD))


@pytest.mark.parametrize("address", ["ana@example.com", "nobody@example.com"])
def test_resets_are_limited_alike_with_or_without_an_account(ana, address):
    User.objects.update(email="ana@example.com", email_verified=True)
    path, body = path_of("request_password_reset"), {"email": address}
    for number in range(5):
        assert caller_at(f"192.0.2.{number}").post(path, body).status_code < 300
    assert wait_of(caller_at("192.0.2.9").post(path, {"email": address.upper()})) == 3600


def test_wrong_registration_codes_count(visitor, settings, lower):
    lower(codes=2)
    settings.REGISTRATION = "invite"
    body = {"username": "one", "password": PASSWORD, "code": "WRONG"}
    assert statuses(3, lambda: visitor.post("/auth/register", body)) == [400, 400, 429]


def test_chat_is_limited(ana, bobo):
    path = f"/matches/{start(ana, bobo)['id']}/messages"
    assert statuses(31, lambda: ana.post(path, {"text": "hi"})) == [201] * 30 + [429]
    assert len(bobo.every(path)) == 30


def test_pages_count_too_but_health_checks_do_not(client, lower):
    lower(anonymous_requests=limits.BATCH)
    assert statuses(limits.BATCH + 1, lambda: client.get("/login"))[-2:] == [200, 429]
    assert client.get("/login")["Retry-After"] == "60"
    assert client.get("/healthz").status_code == 200


def test_a_browser_that_is_signed_in_counts_for_its_user(ana, client, lower):
    lower(requests=limits.BATCH)
    client.force_login(ana.user)
    statuses(limits.BATCH, lambda: client.get("/login"))
    wait_of(ana.get("/me"))


def test_only_wrong_join_codes_count_and_then_a_right_one_tells_nothing(ana, bobo, stranger, lower):
    lower(codes=2)
    match = ana.create()
    right, join = f"/invites/{match['join_code']}", f"/matches/{match['id']}/join"
    assert statuses(3, lambda: stranger.get(right)) == [200] * 3
    assert refusal(stranger.get("/invites/WRONG")) == (404, "not_found")
    assert refusal(stranger.post(join, {"code": "WRONG"})) == (404, "not_found")
    wait_of(stranger.get(right))
    wait_of(stranger.post(join, {"code": match["join_code"]}))
    ok(stranger.post(f"/matches/{ana.create(visibility='public')['id']}/join"))
    bobo.join(match)


def test_refused_and_repeated_requests_cost_nothing(ana, bobo, lower):
    lower(matches=2)
    key = {"Idempotency-Key": "first"}
    assert statuses(3, lambda: ana.post("/matches", {"invite": ["nobody"]})) == [400] * 3
    assert statuses(3, lambda: ana.post("/matches", {}, key)) == [201] * 3
    ana.create()
    assert wait_of(ana.post("/matches", {}, {"Idempotency-Key": "third"})) == 3600
    wait_of(ana.post("/matches/find"))
    ok(ana.post("/matches", {}, key), 201)
    assert len(ana.every("/matches")) == 2
    bobo.create()


def test_more_time_cannot_grow_a_log_without_end(ana, bobo, lower):
    lower(more_time=2)
    match = start(ana, bobo)
    path = f"/matches/{match['id']}/more-time"
    assert statuses(4, lambda: bobo.post(path, {"seconds": 1})) == [200, 200, 429, 429]
    assert ana.view(match)["seq"] == match["seq"] + 2
    ana.move(match)


def test_abort_offers_are_limited_but_the_last_can_be_withdrawn(ana, bobo, lower):
    lower(abort_offers=2)
    match = start(ana, bobo)
    path = f"/matches/{match['id']}/abort"
    for _ in range(2):
        ok(ana.post(path))
        ok(ana.delete(path))
    wait_of(ana.post(path))
    ok(ana.delete(path))
    assert ana.view(match)["seq"] == match["seq"] + 4


def test_sign_ups_are_limited_by_address(visitor, lower):
    lower(sign_ups=1)
    ok(visitor.post("/auth/register", {"username": "one", "password": PASSWORD}), 201)
    second = {"username": "two", "password": PASSWORD}
    wait_of(visitor.post("/auth/register", second))
    ok(caller_at("192.0.2.1").post("/auth/register", second), 201)


def test_only_a_new_name_counts_as_a_change_of_name(ana, lower):
    lower(names=1)
    assert statuses(2, lambda: ana.patch("/me", {"username": "anna"})) == [200, 200]
    wait_of(ana.patch("/me", {"username": "hanna"}))
    ok(ana.patch("/me", {"language": "bg"}))


def test_every_request_counts_for_its_user(ana, bobo, lower, clock):
    lower(requests=limits.BATCH)
    assert set(statuses(limits.BATCH, lambda: ana.get("/me"))) == {200}
    assert wait_of(ana.get("/lobby")) == 60
    ok(bobo.get("/me"))
    clock.skip(minutes=1)
    ok(ana.get("/me"))


def test_requests_with_no_good_token_count_for_their_address(ana, visitor, lower):
    lower(anonymous_requests=limits.BATCH)
    assert set(statuses(limits.BATCH, lambda: visitor.get("/me"))) == {401}
    wait_of(visitor.get("/me"))
    wait_of(visitor.get("/server"))
    ok(ana.get("/me"))


def test_a_move_makes_no_query_for_limits(ana, bobo):
    match = start(ana, bobo)
    with statements() as queries:
        ana.move(match)
    assert queries
    assert not [sql for sql in queries if Tally._meta.db_table in sql]


def test_a_batch_that_cannot_be_saved_fails_no_request(visitor, monkeypatch, caplog):
    def fail(*_):
        raise OperationalError("the database is away")

    monkeypatch.setattr(counters, "add", fail)
    assert set(statuses(limits.BATCH, lambda: visitor.get("/server"))) == {200}
    assert "the database is away" in caplog.text


def test_counters_name_nobody_and_lapsed_ones_are_deleted(visitor, clock):
    log_in(visitor, "somebody")
    assert not re.search("somebody|127.0.0.1", str(list(Tally.objects.values())))
    clock.skip(hours=1)
    limits.spend("reports", "key")
    pruning.prune()
    assert Tally.objects.count() == 1


def test_the_switch_lifts_every_limit(settings, lower):
    lower(reports=0)
    with pytest.raises(Refusal):
        limits.spend("reports", "key")
    settings.RATE_LIMITS = False
    limits.spend("reports", "key")


def test_wrong_keys_on_the_reset_page_are_limited_and_share_the_count_of_the_api(client, visitor):
    assert statuses(10, lambda: client.get("/reset-password/wrong")) == [400] * 10
    form = {"password": PASSWORD}
    assert (
        statuses(20, lambda: client.post("/reset-password/wrong", form)) == [400] * 10 + [429] * 10
    )
    page = client.get("/reset-password/wrong")
    assert (page["Retry-After"], "Try again in 10\xa0minutes" in page.text) == ("600", True)
    wait_of(visitor.post(path_of("reset_password"), {"key": "wrong", **form}))


def test_a_limit_cannot_be_counted_where_a_rollback_would_undo_it(db):
    with transaction.atomic(), pytest.raises(RuntimeError, match="durable"):
        limits.spend("reports", "key")


def test_every_operation_that_takes_a_password_or_a_code_has_a_rule():
    for name, operation in BY_NAME.items():
        if body := operation.get("requestBody"):
            component = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            fields = SCHEMA["components"]["schemas"][component].get("properties", {})
            assert name in operations.RULES or not re.search("password|code", " ".join(fields)), (
                name
            )


def test_every_operation_tells_of_429_and_its_header():
    for operation in BY_NAME.values():
        assert "Retry-After" in operation["responses"]["429"]["headers"]


def test_the_manual_gives_every_limit_as_it_is():
    manual = (Path(__file__).parents[3] / "docs/clients/limits.md").read_text()
    minutes = {"min": 1, "h": 60}
    rows = re.findall(r"^\| `(\w+)` \| (\d+) in (\d+) (min|h) \|", manual, re.MULTILINE)
    told = {
        name: (int(most), int(n) * minutes[unit] * limits.MINUTE) for name, most, n, unit in rows
    }
    assert told == limits.LIMITS
