import json

import pytest
from django.db import DatabaseError, InterfaceError, InternalError, OperationalError, connection
from django.test import Client

from tests.support.api import PASSWORD, faults, ok, refusal

ORIGIN = {"Origin": "https://client.example"}


@pytest.mark.parametrize(
    "path", ["/api/", "/api/v1/", "/api/v2/me", "/nothing", "/matches/7", "/me//", "/invites/%00"]
)
def test_every_404_under_the_api_is_a_problem_document(ana, path):
    response = ana.get(path)
    assert refusal(response) == (404, "not_found")
    assert response.json().keys() == {"type", "title", "status", "code", "detail"}


@pytest.mark.parametrize("path", ["/me", "/server", "/schema", "/docs"])
@pytest.mark.parametrize("method", ["POST", "DELETE", "OPTIONS"])
def test_a_wrong_method_is_told_the_right_ones(ana, method, path):
    response = ana.call(method, path)
    assert refusal(response) == (405, "method_not_allowed")
    assert "GET" in response["Allow"]


def test_a_body_may_have_64_kib(ana):
    ok(ana.post("/matches", b"{}".ljust(65536)), 201)
    assert refusal(ana.post("/matches", b"{}".ljust(65537))) == (413, "too_large")


@pytest.mark.parametrize(("levels", "field"), [(20, "games"), (21, "body"), (30000, "body")])
def test_a_body_may_nest_20_levels(ana, levels, field):
    body = b'{"games":%s%s}' % (b"[" * (levels - 1), b"]" * (levels - 1))
    assert list(faults(ana.post("/matches", body))) == [field]


def test_a_byte_order_mark_is_ignored(ana):
    match = ok(ana.post("/matches", '{"games": 3}\r\n'.encode("utf-8-sig")), 201)
    assert match["settings"]["games"] == 3


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b"7", b"games=3", b"\xff\xfe{\0}\0", b'{"games":NaN}', b"9" * 5000],
)
def test_a_body_that_is_no_json_object_is_invalid(ana, body):
    assert list(faults(ana.post("/matches", body))) == ["body"]


def test_an_unknown_or_repeated_field_is_refused_by_name(ana):
    assert faults(ana.post("/matches", {"player": 3})) == {"player": ["unknown_field"]}
    assert faults(ana.post("/auth/logout", {"all": True})) == {"all": ["unknown_field"]}
    assert faults(ana.post("/matches", {"\ud800": 3})) == {"?": ["unknown_field"]}
    assert faults(ana.post("/matches", b'{"games":1,"games":3}')) == {"games": ["repeated"]}


@pytest.mark.parametrize(
    "value", ["true", "1.5", '"2"', '"\\ud800"', "null", "[]", "1e999", "9" * 99]
)
@pytest.mark.parametrize("field", ["games", "turn_seconds", "variant"])
def test_only_a_fitting_value_is_a_setting(ana, field, value):
    assert list(faults(ana.post("/matches", f'{{"{field}": {value}}}'.encode()))) == [field]


@pytest.mark.parametrize("value", [True, 1.5, 1234, {}, "ana\ud800@example.com", "an\0a", "a\nna"])
@pytest.mark.parametrize("path", ["/auth/register", "/auth/login"])
def test_only_clean_text_is_a_name_a_password_or_an_address(visitor, path, value):
    for field in ("username", "password", "email"):
        body = {"username": "ana", "password": PASSWORD, field: value}
        assert list(faults(visitor.post(path, body))) == [field]


def test_a_trailing_slash_gives_the_same_answer(ana):
    assert ok(ana.get("/me/")) == ok(ana.get("/me"))
    key = {"Idempotency-Key": "once"}
    assert ok(ana.post("/matches/", {}, key), 201) == ok(ana.post("/matches", {}, key), 201)


def test_a_body_is_json_whatever_curl_calls_it(ana, client):
    body = json.dumps({"username": "ana", "password": PASSWORD})
    form = "application/x-www-form-urlencoded"
    ok(client.post("/api/v1/auth/login", body, form, headers={"Accept": "text/html"}))


def test_any_origin_may_send_our_headers(visitor):
    asking = ORIGIN | {"Access-Control-Request-Method": "PATCH"}
    response = visitor.call("OPTIONS", "/me", headers=asking)
    assert response.status_code == 200
    assert "PATCH" in response["Access-Control-Allow-Methods"]
    allowed = set(response["Access-Control-Allow-Headers"].split(", "))
    assert allowed >= {"authorization", "content-type", "idempotency-key", "if-none-match"}


@pytest.mark.parametrize("path", ["/server", "/me", "/nothing"])
def test_any_origin_may_read_answers_and_errors_but_never_with_cookies(visitor, path):
    response = visitor.get(path, ORIGIN)
    assert response["Access-Control-Allow-Origin"] == "*"
    assert set(response["Access-Control-Expose-Headers"].split(", ")) >= {"ETag", "Retry-After"}
    assert "Access-Control-Allow-Credentials" not in response


@pytest.mark.django_db
@pytest.mark.parametrize(("path", "varies"), [("/api/v1/server", True), ("/rules", False)])
def test_a_cache_is_told_that_an_answer_with_no_origin_is_not_for_a_browser(client, path, varies):
    response = client.get(path)
    assert ("origin" in response["Vary"].split(", ")) == varies
    assert "Access-Control-Allow-Origin" not in response


def failing_with(error):
    def execute(*_):
        raise error("private detail")

    return connection.execute_wrapper(execute)


@pytest.mark.parametrize("error", [OperationalError, InterfaceError, InternalError, DatabaseError])
def test_a_failing_database_gives_503_until_it_is_back(ana, client, error):
    with failing_with(error):
        response = ana.get("/me")
        ok(client.get("/healthz"))
    assert refusal(response) == (503, "unavailable")
    assert int(response["Retry-After"]) > 0
    assert b"private" not in response.content
    ok(ana.get("/me"))


def test_a_fault_of_ours_is_a_problem_document_that_tells_nothing(db):
    client = Client(raise_request_exception=False, headers={"Authorization": "Bearer x"})
    with failing_with(ValueError):
        response = client.get("/api/v1/me")
    assert refusal(response) == (500, "server_error")
    assert b"private" not in response.content
