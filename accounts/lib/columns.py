"""How the values of a compiled statement go to the database, and how its JSON comes back.

Django has each field convert each value. Most need nothing, and here they cost nothing.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import orjson
from django.db import connection, models

Row = Mapping[str, Any]  # `user_id`, not `user`; a field that is left out has its default

STORED_AS_THEY_ARE = (models.BooleanField, models.CharField, models.IntegerField)
KNOWN_TO_PSYCOPG = (models.DateTimeField, models.UUIDField)


class Columns:
    """The fields that a statement sets or compares, in its order."""

    def __init__(self, fields: Sequence[Any]) -> None:
        self.names = [each.attname for each in fields]
        self.defaults = [None if _has_new_default(each) else each.get_default() for each in fields]
        self.made_anew = [
            (place, each) for place, each in enumerate(fields) if _has_new_default(each)
        ]
        self.converted = [
            (place, convert) for place, each in enumerate(fields) if (convert := _converter(each))
        ]

    def values(self, row: Row, db: Any) -> list[Any]:
        values = list(map(row.get, self.names, self.defaults))
        for place, field in self.made_anew:
            if field.attname not in row:
                values[place] = field.default()
        for place, convert in self.converted:
            if values[place] is not None:
                values[place] = convert(values[place], db)
        return values


def read_json(text: str | None, column: Any, db: Any) -> Any:
    """As `JSONField.from_db_value`, which is left whatever orjson refuses."""
    try:
        return text and orjson.loads(text)
    except ValueError:
        return column.target.from_db_value(text, column, db)


def _has_new_default(field: Any) -> bool:
    return bool(field.has_default() and callable(field.default))


def _converter(field: Any) -> Callable[[Any, Any], Any] | None:
    stored = field.target_field if field.is_relation else field
    on_postgres = connection.vendor == "postgresql"
    if isinstance(stored, STORED_AS_THEY_ARE + (KNOWN_TO_PSYCOPG if on_postgres else ())):
        return None
    # SQLite compares JSON as text, so there it must be spelled as the ORM spells it.
    if on_postgres and isinstance(stored, models.JSONField):
        return _json_text
    convert: Callable[[Any, Any], Any] = stored.get_db_prep_save
    return convert


def _json_text(value: Any, _db: Any) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # a named tuple, say, or a key that is no string
        return json.dumps(value)
