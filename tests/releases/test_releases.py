"""Every frozen release binds today's code. Never edit one to make a test pass."""

import json
import re
import subprocess
import sys

import pytest

from kariba_site.api.server import schema_json
from tests.releases import promises, python_names
from tests.support.server import ROOT

each_release = pytest.mark.parametrize("release", promises.RELEASES, ids=lambda path: path.name)


@each_release
def test_its_database_migrates_verifies_plays_on_and_notifies(release):
    command = [sys.executable, "-m", "tests.releases", "resume", release]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@each_release
def test_its_routes_fields_statuses_and_values_are_still_offered(release):
    frozen = json.loads((release / "openapi.json").read_text())
    assert promises.broken(frozen, json.loads(schema_json())) == []


@each_release
def test_its_commands_flags_settings_and_migrations_are_unchanged(release):
    frozen = set((release / "operators.txt").read_text().splitlines())
    assert frozen - promises.to_operators() == set()


def test_every_documented_setting_would_be_frozen():
    page = (ROOT / "docs/hosting/settings.md").read_text()
    documented = {f"setting {name}" for name in re.findall(r"`(KARIBA_\w+|[A-Z]+_URL)`", page)}
    assert "setting KARIBA_DATABASE_POOLER" in documented
    assert {line for line in promises.to_operators() if line.startswith("setting ")} == documented


def schema(path="/moves", status="201", field="seat", kind="integer", values="ab", required=()):
    fields = {field: {"type": kind}, "mood": {"x-extensible-enum": list(values)}}
    body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Move"}}}}
    operation = {"operationId": "move", "requestBody": body, "responses": {status: body}}
    schemas = {"Move": {"properties": fields, "required": required}}
    return {"paths": {path: {"post": operation}}, "components": {"schemas": schemas}}


@pytest.mark.parametrize(
    "change",
    [
        {"path": "/plays"},
        {"status": "200"},
        {"field": "place"},
        {"kind": "string"},
        {"values": "a"},
        {"required": ["seat"]},
    ],
    ids=str,
)
def test_a_change_that_would_break_a_client_is_noticed(change):
    assert promises.broken(schema(), schema(**change))


def test_a_schema_may_grow_and_some_release_is_frozen():
    assert promises.broken(schema(), schema(values="abc")) == []
    assert promises.RELEASES


@each_release
def test_its_python_names_still_import_and_take_their_arguments(release):
    lines = (python_names.FROZEN / f"{release.name}.txt").read_text().splitlines()
    assert [fault for line in lines if (fault := python_names.fault_in(line))] == []


@pytest.mark.parametrize(
    "line",
    [
        "accounts.nothing",
        "accounts.names:nothing",
        "accounts.names:key_of(text)",
        "accounts.names:key_of(name=)",
        "accounts.names:key_of(name, *, strict=)",
        "accounts.names:key_of(name, **options)",
        "accounts.names:key_of(name=, /)",
        "builtins:len(obj)",
        "games.engine.rules:decide(seat, state, turn, move)",
    ],
)
def test_a_change_that_would_break_a_script_is_noticed(line):
    assert python_names.fault_in(line)
