"""Multiplying real rows inside PostgreSQL, which is far quicker than playing."""

from contextlib import contextmanager

COLUMNS = """
    SELECT column_name, data_type FROM information_schema.columns
    WHERE table_name = %s AND is_identity = 'NO' AND is_generated = 'NEVER'
"""
CONSTRAINTS = """
    SELECT conrelid::regclass, conname, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE conrelid::regclass::text = ANY(%s) AND contype IN ('f', 'p', 'u') ORDER BY contype
"""
INDEXES = "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = ANY(%s)"


def new_id(column):
    """SQL for the id that copy `n` has in place of this one."""
    return f"md5({column}::text || n)::uuid"


def copy(database, table, count, shift="interval '0'", where="true", **changes):
    """Adds `count` copies of each row, with every id made new and every time moved by `shift`.

    `shift`, `where` and the `changes` to columns are SQL, in which `n` is the copy's number. One
    row's copies lie together, so one match's rows lie apart, as do those that came days apart.
    """

    def value(name, kind):
        if kind == "uuid":
            return new_id(name)
        return f"{name} + {shift}" if kind.startswith("timestamp") else name

    columns = database.execute(COLUMNS, [table]).fetchall()
    values = {name: value(f'"{name}"', kind) for name, kind in columns} | changes
    names = ", ".join(f'"{name}"' for name in values)
    rows = f"(SELECT *, generate_series(1, {count}) n FROM {table} WHERE {where}) copies"
    database.execute(
        f"INSERT INTO {table} ({names}) SELECT {', '.join(values.values())} FROM {rows}"
    )


@contextmanager
def unindexed(database, *tables):
    """Drops the tables' keys and indexes for a bulk load, and builds them again after it."""
    constraints = database.execute(CONSTRAINTS, [list(tables)]).fetchall()
    for table, name, _ in constraints:
        database.execute(f'ALTER TABLE {table} DROP CONSTRAINT "{name}"')
    indexes = database.execute(INDEXES, [list(tables)]).fetchall()
    for name, _ in indexes:
        database.execute(f'DROP INDEX "{name}"')
    yield
    database.execute("SET maintenance_work_mem = '512MB'")
    for _, definition in indexes:
        database.execute(definition)
    for table, name, definition in reversed(constraints):
        database.execute(f'ALTER TABLE {table} ADD CONSTRAINT "{name}" {definition}')
