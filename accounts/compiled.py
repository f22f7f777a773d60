"""The few queries that every move makes, compiled once.

The ORM spends more on writing a query than the database does on answering it. These are still
querysets and models, but their SQL is kept, and PostgreSQL keeps their plans.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

M = TypeVar("M", bound=Model)


class Argument(Expression):
    """In a `Query`'s queryset, it stands for a value of this field that is given when it runs."""

    def __init__(self, place: int, model: type[Model], field: str) -> None:
        super().__init__(_field(model, field))
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class Query(Generic[M]):
    def __init__(self, queryset: QuerySet[M, Any]) -> None:
        self.compile = cache(lambda: _compiled(queryset))

    def values(self, *arguments: Any) -> Iterable[Sequence[Any]]:
        db = connections[DEFAULT_DB_ALIAS]
        compiler, sql, parameters, converters = self.compile()
        values = [
            each.output_field.get_db_prep_value(arguments[each.place], db)
            if isinstance(each, Argument)
            else each
            for each in parameters
        ]
        with _cursor(db) as cursor:
            cursor.execute(sql, values)
            rows: Iterable[Sequence[Any]] = cursor.fetchall()
        return compiler.apply_converters(rows, converters) if converters else rows

    def rows(self, *arguments: Any) -> list[M]:
        """With what `select_related` asked for."""
        model, names, related = self._shape()
        found = []
        for values in self.values(*arguments):
            found.append(model.from_db(DEFAULT_DB_ALIAS, names, values[: len(names)]))
            for each in related:
                each.populate(values, found[-1])
        return found

    @cache  # noqa: B019 (a query lives as long as its module)
    def _shape(self) -> tuple[type[M], list[str], list[Any]]:
        compiler = self.compile()[0]
        own = compiler.klass_info
        names = [compiler.select[place][0].target.attname for place in own["select_fields"]]
        return own["model"], names, get_related_populators(own, compiler.select, DEFAULT_DB_ALIAS)


def insert(rows: Sequence[Model]) -> None:
    """As `bulk_create`, but a key that the database makes is not read back."""
    db = connections[DEFAULT_DB_ALIAS]
    fields, sql = _insert_of(type(rows[0]), len(rows))
    with _cursor(db) as cursor:
        cursor.execute(sql, [value for row in rows for value in _values(row, fields, db)])


def update(row: Model, names: Iterable[str]) -> None:
    """As `save(update_fields=names)`."""
    db = connections[DEFAULT_DB_ALIAS]
    fields, sql = _update_of(type(row), tuple(names))
    with _cursor(db) as cursor:
        cursor.execute(sql, _values(row, fields, db))


def _compiled(queryset: QuerySet[Any, Any]) -> tuple[Any, str, Sequence[Any], Any]:
    # A copy, since compiling changes a query, and two threads may do it at once.
    compiler: Any = queryset.all().query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    return compiler, sql, parameters, converters


@cache
def _insert_of(model: type[Model], count: int) -> tuple[list[Any], str]:
    fields = [each for each in model._meta.concrete_fields if each is not model._meta.auto_field]
    columns = ", ".join(f'"{each.column}"' for each in fields)
    rows = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    return fields, f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES {rows}'  # noqa: S608


@cache
def _update_of(model: type[Model], names: tuple[str, ...]) -> tuple[list[Any], str]:
    fields = [*(_field(model, name) for name in names), model._meta.pk]
    *changes, key = (f'"{each.column}" = %s' for each in fields)
    return fields, f'UPDATE "{model._meta.db_table}" SET {", ".join(changes)} WHERE {key}'  # noqa: S608


def _values(row: Model, fields: Iterable[Any], db: Any) -> list[Any]:
    return [each.get_db_prep_save(getattr(row, each.attname), db) for each in fields]


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


@contextmanager
def _cursor(db: Any) -> Iterator[Any]:
    with getattr(db, "preparing_cursor", db.cursor)() as cursor, db.wrap_database_errors:
        yield cursor
