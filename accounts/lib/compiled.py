"""The few queries that every move, every look at a table or every sweep makes, compiled once.

The ORM spends more on writing a query than the database does on answering it. These are still
querysets and models, but their SQL is kept, and PostgreSQL keeps their plans. Whatever runs less
often uses ordinary querysets.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Expression, Model, QuerySet
from django.db.models.base import ModelState

from accounts.lib.columns import Columns, Row, read_json

M = TypeVar("M", bound=Model)
N = TypeVar("N", bound=Model)
Values = Sequence[Any]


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
        self.maker = cache(lambda: _maker(self.compile()[0].klass_info, self.compile()[0].select))

    def values(self, *arguments: Any) -> Iterable[Values]:
        db: Any = connections[DEFAULT_DB_ALIAS]
        cursor = _run(db, *self._bound(db, arguments))
        with db.wrap_database_errors:
            return self._converted(cursor.cursor.fetchall())

    def rows(self, *arguments: Any) -> list[M]:
        """Runs the query, and gives models with what `select_related` asked for."""
        return list(map(self.maker(), self.values(*arguments)))

    def rows_and_then(self, then: "Query[N]", *arguments: Any) -> tuple[list[M], list[N]]:
        """Gives the `rows` of this query and of the next, which sees what this one waited for.

        If they are the first in a transaction on PostgreSQL, they share a round trip with `BEGIN`.
        """
        db: Any = connections[DEFAULT_DB_ALIAS]
        if not (db.vendor == "postgresql" and db.can_begin_with_queries()):
            return self.rows(*arguments), then.rows(*arguments)
        first, second = db.begin_with([self._bound(db, arguments), then._bound(db, arguments)])
        return self._models(first), then._models(second)

    def _bound(self, db: Any, arguments: Values) -> tuple[str, Values]:
        _, sql, parameters, _ = self.compile()
        return sql, [
            each.output_field.get_db_prep_value(arguments[each.place], db)
            if isinstance(each, Argument)
            else each
            for each in parameters
        ]

    def _converted(self, rows: Iterable[Values]) -> Iterable[Values]:
        compiler, _, _, converters = self.compile()
        return compiler.apply_converters(rows, converters) if converters else rows

    def _models(self, rows: Iterable[Values]) -> list[M]:
        return list(map(self.maker(), self._converted(rows)))


class Write(NamedTuple):
    """A statement that has not run yet. `write` runs it."""

    sql: str
    values: Values


def write(*writes: Write) -> None:
    """Runs writes that do not read each other's rows: on PostgreSQL, in one round trip."""
    db = connections[DEFAULT_DB_ALIAS]
    if db.vendor == "postgresql" and len(writes) > 1:
        statements, values = zip(*writes, strict=True)
        writes = (Write(_as_one(*statements), list(chain(*values))),)
    for each in writes:
        _run(db, *each)


def execute(sql: str, *parameters: Any) -> None:
    """Runs a write that the functions below cannot spell."""
    db = connections[DEFAULT_DB_ALIAS]
    _run(db, sql, list(map(db.ops.adapt_unknown_value, parameters)))


def insert(model: type[Model], rows: Sequence[Row], ending: str = "", *parameters: Any) -> None:
    """As `bulk_create`, but with no models to build, and no key read back.

    `ending` is more SQL, such as what to do on a conflict, and `parameters` are its own.
    """
    write(inserting(model, rows, ending, *parameters))


def inserting(model: type[Model], rows: Sequence[Row], ending: str = "", *parameters: Any) -> Write:
    db = connections[DEFAULT_DB_ALIAS]
    columns, sql = _insert_of(model, len(rows), ending)
    values = []
    for row in rows:
        values += columns.values(row, db)
    return Write(sql, [*values, *map(db.ops.adapt_unknown_value, parameters)])


def update(row: Model, names: Iterable[str]) -> None:
    """As `save(update_fields=names)`."""
    model = type(row)
    attributes = [_field(model, name).attname for name in names]
    changes = {each: getattr(row, each) for each in attributes}
    update_where(model, {model._meta.pk.attname: row.pk}, changes)


def update_where(model: type[Model], equal: Row, changes: Row) -> None:
    """As `filter(**equal).update(**changes)`, where nothing in `equal` is None."""
    write(updating(model, equal, changes))


def updating(model: type[Model], equal: Row, changes: Row) -> Write:
    db = connections[DEFAULT_DB_ALIAS]
    changed, compared, sql = _update_of(model, tuple(changes), tuple(equal))
    return Write(sql, changed.values(changes, db) + compared.values(equal, db))


@cache
def _as_one(*statements: str) -> str:
    *first, last = statements
    return f"WITH {', '.join(f'w{place} AS ({sql})' for place, sql in enumerate(first))} {last}"


def _run(db: Any, sql: str, values: Values) -> Any:
    cursor = db.cursor_kept_for(sql) if db.vendor == "postgresql" else db.cursor()
    cursor.execute(sql, values)
    return cursor


def _compiled(queryset: QuerySet[Any, Any]) -> tuple[Any, str, Values, Any]:
    # A copy, since compiling changes a query, and two threads may do it at once.
    compiler: Any = queryset.all().query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    for place, (_usual, column) in converters.items():
        if isinstance(getattr(column, "target", None), models.JSONField):
            converters[place] = [read_json], column
    return compiler, sql, parameters, converters


def _maker(klass_info: dict[str, Any], select: Sequence[Any]) -> Callable[[Values], Any]:
    """Makes a model as unpickling does: `from_db` would set each field through its descriptor."""
    model, places = klass_info["model"], klass_info["select_fields"]
    names = [select[place][0].target.attname for place in places]
    own, key = slice(places[0], places[-1] + 1), places[names.index(model._meta.pk.attname)]
    related = [
        (each["field"].name, _maker(each, select))
        for each in klass_info.get("related_klass_infos", ())
    ]

    def make(values: Values) -> Model | None:
        if values[key] is None:
            return None
        row: Model = model.__new__(model)
        row.__dict__.update(zip(names, values[own], strict=True))
        state = row._state = ModelState()
        state.db, state.adding = DEFAULT_DB_ALIAS, False
        state.fields_cache = {}
        for name, make_it in related:
            state.fields_cache[name] = make_it(values)
        return row

    return make


@cache
def _insert_of(model: type[Model], count: int, ending: str) -> tuple[Columns, str]:
    fields = [each for each in model._meta.concrete_fields if each is not model._meta.auto_field]
    names = ", ".join(f'"{each.column}"' for each in fields)
    rows = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    sql = f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES {rows} {ending}'  # noqa: S608
    return Columns(fields), sql


@cache
def _update_of(
    model: type[Model], changed: tuple[str, ...], compared: tuple[str, ...]
) -> tuple[Columns, Columns, str]:
    sets, tests = ([_field(model, name) for name in names] for names in (changed, compared))
    changes = ", ".join(f'"{each.column}" = %s' for each in sets)
    where = " AND ".join(f'"{each.column}" = %s' for each in tests)
    sql = f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {where}'  # noqa: S608
    return Columns(sets), Columns(tests), sql


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)
