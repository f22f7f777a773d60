"""Sends `BEGIN` and a transaction's first queries in one round trip, with their plans kept.

Only PostgreSQL's simple protocol takes several statements at once, so they are prepared in SQL.
Each still sees what was committed before it began, as one that follows a lock must.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

Rows = list[Sequence[Any]]


class Opener:
    """One for each session. Its cursor puts values into the SQL, as the simple protocol needs."""

    def __init__(self, cursor: psycopg.ClientCursor[Any]) -> None:
        self.cursor, self.connection = cursor, cursor.connection
        self.names: dict[str, str] = {}  # of the prepared queries, by their SQL

    def forget(self) -> None:
        """Call it after a rollback, at which psycopg drops the session's prepared statements."""
        self.names.clear()

    def begin_with(self, queries: Sequence[tuple[str, Sequence[Any]]]) -> list[Rows]:
        """Begins the transaction, which psycopg then commits or rolls back as its own."""
        self.connection.autocommit = True  # or psycopg would send a `BEGIN` first
        try:
            return self._send(queries)
        except psycopg.errors.InvalidSqlStatementName:  # dropped for some other reason
            self.connection.rollback()
            self.forget()
            return self._send(queries)
        finally:
            if self.connection.pgconn.transaction_status == TransactionStatus.IDLE:
                self.connection.autocommit = False  # it failed early: what follows needs a `BEGIN`

    def _send(self, queries: Sequence[tuple[str, Sequence[Any]]]) -> list[Rows]:
        calls = [(self._prepared(sql, len(values)), len(values)) for sql, values in queries]
        self.cursor.execute(_opening(*calls), [each for _, values in queries for each in values])
        return [self.cursor.fetchall() for _ in iter(self.cursor.nextset, None)]

    def _prepared(self, sql: str, count: int) -> str:
        if sql not in self.names:
            name = f"kariba_{len(self.names)}"
            self.cursor.execute("SELECT FROM pg_prepared_statements WHERE name = %s", [name])
            drop = f"DEALLOCATE {name}; " if self.cursor.rowcount else ""
            self.cursor.execute(f"{drop}PREPARE {name} AS {numbered(sql, count)}")
            self.names[sql] = name
        return self.names[sql]


@cache
def numbered(sql: str, count: int) -> str:
    """Turns each `%s` into `$1`, `$2`..."""
    return sql % tuple(f"${number}" for number in range(1, count + 1))


@cache
def _opening(*calls: tuple[str, int]) -> str:
    return "BEGIN" + "".join(f"; EXECUTE {name}({', '.join(['%s'] * n)})" for name, n in calls)
