"""Building blocks of JSON Schema, and a walk over a whole document."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from accounts.lib.api.serializers import Json

OPEN_ENUM = "x-extensible-enum"
UNKNOWN_MEMBER = "x-unknown-member"  # marks the member of a union that stands for later types
_NOT_SCHEMAS = ("examples", "example", "default")


def ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def name_in(reference: Json) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def record(fields: Mapping[str, Json], optional: Iterable[str] = (), **more: Any) -> Json:
    """An object that has all these fields, but for the `optional` ones."""
    required = sorted(set(fields) - set(optional))
    return {"type": "object", "properties": dict(fields), "required": required, **more}


def tag(value: str) -> Json:
    """The `type` of one member of a union. More generators read an `enum` than a `const`."""
    return {"type": "string", "enum": [value]}


def tag_of(member: Json) -> str:
    return str(member["properties"]["type"]["enum"][0])


def class_name(kind: str) -> str:
    return kind.title().replace("_", "")


def objects_in(part: Any) -> Iterator[Json]:
    """Yields every schema and other object of a document, but not its examples or lists of fields.

    A field may have any name, `default` and `example` among them.
    """
    if isinstance(part, list):
        for item in part:
            yield from objects_in(item)
    elif isinstance(part, dict):
        yield part
        for key, inner in part.items():
            if key == "properties":
                yield from objects_in(list(inner.values()))
            elif key not in _NOT_SCHEMAS:
                yield from objects_in(inner)
