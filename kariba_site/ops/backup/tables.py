"""Rows out of and into the tables, as a given set of migrations shapes them."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from kariba_site.ops.backup.archive import Batch

Tables = dict[str, Any]  # historical models, by the name of their table

BATCH_ROWS = 1000
# Open streams end with their process, and an export is a copy that can be made again.
NOT_KEPT = {"streams_slot", "users_export", "users_exportpart"}


def lift_timeouts() -> None:
    """Lifts the database's timeouts for this transaction: they are made for requests."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for name in ("statement", "lock", "idle_in_transaction_session"):
                cursor.execute(f"SET LOCAL {name}_timeout = 0")


def after(loader: MigrationLoader, migrations: Collection[tuple[str, str]]) -> Tables:
    state = loader.project_state([key for key in loader.graph.nodes if key in migrations])
    found = state.apps.get_models(include_auto_created=True)
    return {each._meta.db_table: each for each in found if not each._meta.proxy}


def read(tables: Tables) -> Iterator[Batch]:
    for name in sorted(tables.keys() - NOT_KEPT):
        model = tables[name]
        columns = [field.attname for field in model._meta.local_concrete_fields]
        key = model._meta.pk.attname
        rest = everything = model._base_manager.order_by(key).values_list(*columns)
        while rows := list(rest[:BATCH_ROWS]):
            yield Batch(name, columns, rows)
            rest = everything.filter(pk__gt=rows[-1][columns.index(key)])


def insert(tables: Tables, batch: Batch) -> None:
    """Inserts rows in plain SQL, because saving a model would stamp it with the present time."""
    fields = [tables[batch.table]._meta.get_field(column) for column in batch.columns]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(field.column) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(batch.table)} ({columns}) VALUES ({places})",  # noqa: S608
            [
                [_stored(cursor.db, *each) for each in zip(fields, row, strict=True)]
                for row in batch.rows
            ],
        )


def _stored(database: Any, field: Any, value: Any) -> Any:
    if value is None:
        is_json_null = isinstance(field, models.JSONField) and not field.null
        return database.ops.adapt_json_value(None, None) if is_json_null else None
    return field.get_db_prep_save(field.to_python(value), database)
