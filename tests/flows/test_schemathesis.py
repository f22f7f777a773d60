"""Generated requests for every operation in the schema, against a real server."""

import itertools
import json
from urllib.parse import quote

import pytest
import schemathesis
from hypothesis import HealthCheck, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from kariba_site.api.server import schema_json
from tests.support.scene import MATCHES, Club, Scene
from tests.support.server import PASSWORD, Server
from tests.support.smtp import MailServer

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
CONFIG = schemathesis.Config.from_dict(
    {
        "seed": 1,
        "generation": {"database": "none", "with-security-parameters": False},
        "phases": {"examples": {"enabled": False}, "coverage": {"unexpected-methods": []}},
    }
)
# A stream never ends, so it has tests of its own.
schema = schemathesis.openapi.from_dict(json.loads(schema_json()), config=CONFIG).exclude(
    path_regex="/stream$"
)
OPERATIONS = {each.ok().label: each.ok() for each in schema.get_all_operations()}

SIGNS_OUT = {"log_out", "erase_me"}
# What an example cannot know, by operation and field: the name of something in the scene.
REAL_FIELDS = {
    "verify_email": {"key": "verification_key"},
    "reset_password": {"key": "reset_key"},
    "confirm_mfa": {"code": "app_code"},
    "turn_off_mfa": {"code": "recovery_code"},
    "replace_recovery_codes": {"code": "recovery_code"},
    "invite": {"username": "username"},
    "follow_friend_link": {"code": "friend_code"},
    "remove_player": {"username": "username"},
    "remove_from_tournament": {"username": "username"},
    "create_report": {"username": "username"},
}


def name_of(operation):
    return operation.definition.raw["operationId"]


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schemathesis")
    with (
        MailServer() as smtp,
        Server(folder, {"EMAIL_URL": smtp.url, "KARIBA_STAFF_MFA": "off"}) as server,
    ):
        yield Club(server, smtp)


def scene_for(operation, club):
    """Whatever may change or end an account gets one of its own."""
    own = operation.path.startswith(
        ("/api/v1/me", "/api/v1/auth", "/api/v1/club", "/api/v1/tournament")
    )
    changes = operation.method != "get" or "{" in operation.path
    return Scene(club, club.server.player() if own and changes else club.ana)


def places(operation, scene):
    """Real values for the path, and the match among them, in each state that one can be in."""
    names = [parameter.name for parameter in operation.path_parameters]
    if name_of(operation) == "get_club_invite":
        yield {"code": scene.own_club["join_code"]}, None
        return
    if name_of(operation) == "get_tournament_invite":
        yield {"code": scene.tournament["join_code"]}, None
        return
    if not {"match_id", "code"} & set(names):
        yield {name: getattr(scene, name) for name in names}, None
        return
    for match in (getattr(scene, state) for state in MATCHES):
        known = {"match_id": match["id"], "code": match["join_code"]}
        yield {name: known.get(name) or getattr(scene, name) for name in names}, match


def nowhere(body):
    """Nobody owns a name under .example, so the server neither looks one up nor calls it."""
    if not isinstance(body, dict):
        return body
    urls = [name for name in ("url", "endpoint") if isinstance(body.get(name), str)]
    return body | {n: f"https://fuzz.example/{quote(body[n], errors='replace')}" for n in urls}


def send(case, scene):
    case.body = nowhere(case.body)
    response = case.call(base_url=scene.server.url, headers=scene.caller.headers)
    case.validate_response(response, checks=CHECKS)
    if response.status_code == 401:
        assert response.json()["code"] in ("invalid_credentials", "mfa_required")
    if response.status_code == 204 and name_of(case.operation) in SIGNS_OUT:
        scene.caller = scene.server.player()
    return response


def example_for(operation, scene, match):
    """The schema's own example, with what only a real account or position can supply."""
    if name_of(operation) == "resend_verification":
        assert scene.verification_key  # there must be an address to send it to
    if name_of(operation) == "list_sanctions":
        assert scene.sanction_id  # an empty list would fit any schema
    if name_of(operation) in ("list_tournament_matches", "get_tournament_standings"):
        scene.caller.post(f"/tournaments/{scene.tournament_id}/start").raise_for_status()
    content = operation.definition.raw.get("requestBody", {}).get("content")
    if not content:
        return {}
    name, body = (
        name_of(operation),
        dict(content["application/json"]["examples"]["Example"]["value"]),
    )
    body |= {field: getattr(scene, real) for field, real in REAL_FIELDS.get(name, {}).items()}
    if "password" in body and name not in ("register", "reset_password"):
        body["password"] = PASSWORD
    if name == "log_in":
        body["username"] = scene.caller.username
    if name == "make_move":
        body = next(iter(match["legal_moves"]), body)
    if name == "give_more_time":
        body["turn"] = scene.caller.move(match, match["legal_moves"][0]).json()["turn"]
    if name == "set_plan":
        view = scene.caller.move(match, match["legal_moves"][0]).json()
        body["turn"] = view["turn"]
        body["options"] = [{"animal": view["game"]["hand"][0], "count": 1, "min_chase": 2}]
    return {"body": body, "media_type": "application/json"}


def test_the_schema_is_valid_openapi():
    schema.validate()


@pytest.mark.parametrize("label", OPERATIONS)
def test_each_operations_example_succeeds_and_fits_the_schema(club, label):
    operation, refusals = OPERATIONS[label], []
    scene = scene_for(operation, club)
    for path, match in places(operation, scene):
        case = operation.Case(path_parameters=path, **example_for(operation, scene, match))
        if (response := send(case, scene)).status_code < 300:
            return
        refusals.append(response.text)
    pytest.fail(f"It was refused each time: {refusals}")


@pytest.fixture
def stage(club):
    """One operation's scene and its paths, kept across cases. None keeps the generated path."""
    kept = {}

    def of(operation):
        if not kept:
            scene = scene_for(operation, club)
            paths = [path for path, _match in places(operation, scene)]
            kept.update(scene=scene, paths=itertools.cycle([*paths, None]))
        return kept["scene"], next(kept["paths"])

    return of


@schema.parametrize()
@seed(1)
@settings(max_examples=8, deadline=None, suppress_health_check=list(HealthCheck))
def test_no_request_gets_a_500_or_an_answer_outside_the_schema(case, stage):
    scene, path = stage(case.operation)
    case.path_parameters = path or case.path_parameters
    send(case, scene)
