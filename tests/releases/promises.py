"""What a release offers to clients and operators, as lines that a later one must still have."""

import hashlib
from pathlib import Path

from django.core.management import get_commands, load_command_class

from kariba_site.cli import COMMANDS
from kariba_site.settings import env
from tests.support.server import ROOT

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/site.sql"))


def to_operators():
    return {*_commands(), *_settings(), *_migrations()}


def _commands():
    for name in COMMANDS:
        yield f"command {name}"
        command = load_command_class(get_commands()[name], name)
        for flag in command.create_parser("kariba", name)._option_string_actions:
            yield f"command {name} {flag}"


def _settings():
    """Each name that the settings asked the environment for, whichever module did the asking."""
    return (f"setting {name}" for name in env.asked)


def _migrations():
    for package in ("accounts", "games", "kariba_site"):
        for path in ROOT.glob(f"{package}/**/migrations/0*.py"):
            checksum = hashlib.sha256(path.read_text().encode()).hexdigest()[:16]
            yield f"migration {path.relative_to(ROOT).as_posix()} {checksum}"


def broken(old, new):
    """How the OpenAPI schema `new` would fail a client that was written for `old`."""
    before, after = set(_facts(old)), set(_facts(new))
    lost = {fact for fact in before - after if not _is_demand(fact)}
    # A field may be required if it is within a part that old clients never send.
    demanded = {fact for fact in after - before if _is_demand(fact) and fact[:-2] in before}
    return sorted(" ".join(fact) for fact in lost | demanded)


def _is_demand(fact):
    return fact[1:2] == ("request",) and fact[-1] == "is required"


def _facts(schema):
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            yield from _of_operation(schema, f"{method.upper()} {path}", operation)


def _of_operation(schema, route, operation):
    yield (route, f"is called {operation['operationId']}")
    yield (route, "request")
    for parameter in operation.get("parameters", []):
        place = (route, "request", f"{parameter['in']}:{parameter['name']}")
        yield from _of_part(schema, place, parameter["schema"])
        if parameter.get("required"):
            yield (*place, "is required")
    parts = {"request": operation.get("requestBody", {}), **operation["responses"]}
    for name, part in parts.items():
        yield (route, name)
        for media_type, content in part.get("content", {}).items():
            yield from _of_part(schema, (route, name, media_type), content.get("schema", {}))
            if "problem" in media_type:
                codes = (each["value"]["code"] for each in content.get("examples", {}).values())
                yield from ((route, name, f"has the code {code}") for code in codes)


def _of_part(schema, place, part, within=()):
    yield place
    if (ref := part.get("$ref")) and ref not in within:
        named = schema["components"]["schemas"][ref.rpartition("/")[2]]
        yield from _of_part(schema, place, named, (*within, ref))
    types = part.get("type", [])
    yield from (
        (*place, f"may be {each}") for each in ([types] if isinstance(types, str) else types)
    )
    for value in (*part.get("enum", ()), *part.get("x-extensible-enum", ())):
        yield (*place, f"may be {value!r}")
    yield from ((*place, name, "is required") for name in part.get("required", ()))
    for name, field in part.get("properties", {}).items():
        yield from _of_part(schema, (*place, name), field, within)
    for key in ("items", "additionalProperties"):
        if isinstance(part.get(key), dict):
            yield from _of_part(schema, (*place, "*"), part[key], within)
    for other in (*part.get("allOf", ()), *part.get("oneOf", ()), *part.get("anyOf", ())):
        yield from _of_part(schema, place, other, within)
