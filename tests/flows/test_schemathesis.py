"""Generated requests for every operation in the schema, against a real server."""

import itertools
import json

import pytest
import schemathesis
from hypothesis import HealthCheck, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from kariba_site.api.server import schema_json
from tests.support.server import Server, moves_of

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
DOCUMENT = json.loads(schema_json())
CONFIG = schemathesis.Config.from_dict(
    {"seed": 1, "generation": {"database": "none", "with-security-parameters": False}}
)
# A stream never ends, so it has tests of its own.
schema = schemathesis.openapi.from_dict(DOCUMENT, config=CONFIG).exclude(path_regex="/stream$")
OPERATIONS = {each.ok().label: each.ok() for each in schema.get_all_operations()}


class Club:
    """Ana, and a match in each state. She is to move in the active one."""

    def __init__(self, server):
        self.server = server
        self.finished, (self.ana, self.bobo) = server.match()
        list(moves_of(self.finished, [self.ana, self.bobo]))

    def matches(self):
        active = self.ana.create(first_seat=0, variant="open_play")
        self.bobo.join(active).raise_for_status()
        waiting = [self.ana.create(players=3), self.bobo.create(visibility="public")]
        return [self.ana.view(active), *waiting, self.finished]

    def send(self, case, match=None):
        if match:
            real = {"match_id": match["id"], "code": match["join_code"]}
            case.path_parameters = {
                name: real.get(name) or value for name, value in case.path_parameters.items()
            }
        caller = self.server.player() if case.path.endswith("/logout") else self.ana
        response = case.call(base_url=self.server.url, headers=caller.headers)
        case.validate_response(response, checks=CHECKS)
        if response.request.headers.get("Authorization") == caller.headers["Authorization"]:
            assert response.status_code != 401 or case.path.endswith("/login")
        return response.status_code


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("schemathesis")) as server:
        yield Club(server)


@pytest.fixture
def matches(club):
    """Fresh for each operation, as one may end them. None keeps the generated id."""
    return itertools.cycle([*club.matches(), None])


def test_the_schema_is_valid_openapi():
    schema.validate()


def example_for(operation, club, match):
    """The schema's own example, with what only a real name or position can supply."""
    content = operation.definition.raw.get("requestBody", {}).get("content")
    if not content:
        return {}
    body = content["application/json"]["examples"]["Example"]["value"]
    if operation.path.endswith("/login"):
        club.server.http.post("/api/v1/auth/register", json=body | {"username": "bobo"})
        body = body | {"username": "bobo"}
    if operation.path.endswith("/moves"):
        body = next(iter(match["legal_moves"]), body)
    return {"body": body, "media_type": "application/json"}


@pytest.mark.parametrize("label", OPERATIONS)
def test_each_operations_example_succeeds_in_some_match_and_fits_the_schema(club, label):
    operation, statuses = OPERATIONS[label], set()
    for match in club.matches():
        unknown = {parameter.name: "unknown" for parameter in operation.path_parameters}
        case = operation.Case(path_parameters=unknown, **example_for(operation, club, match))
        statuses.add(club.send(case, match))
    assert min(statuses) < 300


@schema.parametrize()
@seed(1)
@settings(max_examples=10, deadline=None, suppress_health_check=list(HealthCheck))
def test_no_request_gets_a_500_or_an_answer_outside_the_schema(case, club, matches):
    club.send(case, next(matches))
