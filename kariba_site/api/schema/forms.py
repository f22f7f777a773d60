"""The schema's two forms. The open one has room for a later release's values; the closed has not.

A generator whose types act at run time needs the open form, or its client breaks on a new value.
One whose types only check code, as TypeScript's do, gives better types from the closed form.
"""

import json

from accounts.lib.api.serializers import Json
from kariba_site.api.schema.parts import OPEN_ENUM, UNKNOWN_MEMBER, name_in, objects_in, tag_of
from kariba_site.api.schema.unions import add_unions


def open_form(generated: Json) -> Json:
    """Completes, in place, what drf-spectacular has generated."""
    add_unions(generated)
    _describe_defaults(generated["components"]["schemas"])
    return generated


def closed_form(document: Json) -> Json:
    """Gives a copy of the open form that allows only the values and types of this release."""
    closed: Json = json.loads(json.dumps(document))
    schemas = closed["components"]["schemas"]
    unknown = {name for name, schema in schemas.items() if schema.get(UNKNOWN_MEMBER)}
    for name in unknown:
        del schemas[name]
    for name in unknown:
        union = schemas[name.removeprefix("Unknown")]
        union["oneOf"] = [each for each in union["oneOf"] if name_in(each) != name]
        mapping = {tag_of(schemas[name_in(each)]): each["$ref"] for each in union["oneOf"]}
        union["discriminator"] = {"propertyName": "type", "mapping": mapping}
    for part in objects_in(closed):
        if OPEN_ENUM in part:
            null = [None] if "null" in part["type"] else []
            part["enum"] = [*part.pop(OPEN_ENUM), *null]
    return closed


def _describe_defaults(schemas: Json) -> None:
    """Moves each field's `default` into its description and `x-default`.

    Generators take a field with a `default` for one that is always there, and so demand it in a
    request. Others write the value into the client, which then overrides the server's own.
    """
    for part in objects_in(list(schemas.values())):
        if "default" in part:
            default = part["x-default"] = part.pop("default")
            said = f"Default: `{json.dumps(default)}`."
            part["description"] = f"{part.get('description', '')} {said}".strip()
