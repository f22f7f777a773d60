import json

import pytest
from jsonschema import Draft202012Validator

from accounts.lib.errors import CODES, MEDIA_TYPE
from kariba_site.api.server import schema_json
from tests.support.api import ok

SCHEMA = json.loads(schema_json())
OPERATIONS = {
    (method, path): operation
    for path, methods in SCHEMA["paths"].items()
    for method, operation in methods.items()
}


def codes_of(operation):
    return {
        (int(status), example["value"]["code"])
        for status, response in operation["responses"].items()
        if int(status) >= 400
        for example in response["content"][MEDIA_TYPE]["examples"].values()
    }


def test_anyone_may_read_the_schema_and_it_is_openapi_3_1(visitor):
    assert ok(visitor.get("/schema")) == SCHEMA
    assert SCHEMA["openapi"].startswith("3.1.")


@pytest.mark.parametrize("route", OPERATIONS, ids=" ".join)
def test_every_body_has_examples_that_fit_its_schema(route):
    operation = OPERATIONS[route]
    for part in [operation.get("requestBody", {}), *operation["responses"].values()]:
        for body in part.get("content", {}).values():
            validator = Draft202012Validator({**body["schema"], "components": SCHEMA["components"]})
            assert body["examples"]
            for example in body["examples"].values():
                validator.validate(example["value"])


@pytest.mark.parametrize("route", OPERATIONS, ids=" ".join)
def test_an_operation_lists_the_errors_of_its_kind(route):
    (method, path), operation = route, OPERATIONS[route]
    expected = {(503, "unavailable")}
    if any(operation.get("security", [])):
        expected |= {(401, "not_authenticated"), (401, "token_expired"), (403, "forbidden")}
    if method != "get":
        expected |= {(400, "invalid"), (413, "too_large")}
    if "{" in path:
        expected |= {(404, "not_found")}
    assert codes_of(operation) >= expected


def test_every_error_that_an_operation_can_give_is_listed_somewhere():
    listed = {code for operation in OPERATIONS.values() for _, code in codes_of(operation)}
    assert set(CODES) - listed == {
        "method_not_allowed",
        "server_error",
        "too_slow",
        "head_too_large",
    }


def test_the_schema_says_which_operations_need_a_token():
    for operation in OPERATIONS.values():
        assert any(operation.get("security", [])) == (operation["x-scope"] != "none")


def test_the_inbox_keeps_the_component_names_that_generated_clients_use():
    assert {"Notice", "ReadNotices", "Inbox"} <= SCHEMA["components"]["schemas"].keys()
