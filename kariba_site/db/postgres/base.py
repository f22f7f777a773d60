"""PostgreSQL with kept plans and no endless wait, which finds its way to the primary.

Behind a pooler each transaction may run in another session, so there nothing is left in one:
no prepared statement, no setting and no open cursor.
"""

import logging
import select
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from typing import Any, Self

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import Format, TransactionStatus

from kariba_site.config.database import POOLER
from kariba_site.db import timeouts
from kariba_site.db.diagnosis import POOLER_ADVICE
from kariba_site.db.postgres.opening import Opener, Rows, numbered

logger = logging.getLogger(__name__)

# A frozen process must not keep a match locked for ever.
ABANDONED_SECONDS = 60
FEW_VALUES = 20


class DatabaseWrapper(base.DatabaseWrapper):
    pooled = False  # by the setting, or as found on connecting
    needs_primary = False

    @property
    def time_limit(self) -> float | None:
        return timeouts.for_statements(self.settings_dict)

    @property
    def is_command(self) -> bool:
        return not self.settings_dict.get(timeouts.SETTING)

    def get_connection_params(self) -> dict[str, Any]:
        """Refuses a standby, except to a command that names it alone, such as a backup.

        A pooler picks the server itself, and repeats what its first one said about being read-only.
        """
        params = super().get_connection_params()
        may_be_standby = self.is_command and "," not in params.get("host", "")
        if not (may_be_standby or self.settings_dict.get(POOLER)):
            params.setdefault("target_session_attrs", "read-write")
        return params

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        self.kept_cursors: dict[str, psycopg.Cursor[Any]] = {}
        self.opener = Opener(_with_fast_times(psycopg.ClientCursor(connection)))
        self.needs_primary = conn_params.get("target_session_attrs") == "read-write"
        if self.time_limit:
            connection.wait = partial(self._wait, connection, self.time_limit + 1)
        self.pooled = self.settings_dict.get(POOLER) or _meets_a_pooler(connection)
        if self.pooled:
            connection.prepare_threshold = None
        elif self.time_limit:
            connection.execute(self._time_limits("SESSION"))
        connection.commit()
        return connection

    def _set_autocommit(self, autocommit: bool) -> None:
        """Also sets the time limits as a transaction begins, since a pooler keeps none."""
        if autocommit != self.connection.autocommit:  # `begin_with` leaves it on
            super()._set_autocommit(autocommit)  # type: ignore[misc]
        if self.pooled and self.time_limit and not autocommit:
            try:
                with self.wrap_database_errors:
                    self.connection.execute(self._time_limits("LOCAL"))
            except BaseException:
                self.close()  # Django does not know that a transaction has begun
                raise

    def _time_limits(self, scope: str) -> str:
        # No JIT: compiling a query with many subqueries takes far longer than running it.
        limits = f"SET {scope} statement_timeout = '{self.time_limit}s'; SET {scope} jit = off"
        if self.is_command:  # a backup keeps its transaction open while it writes its file
            return limits
        return f"{limits}; SET {scope} idle_in_transaction_session_timeout = '{ABANDONED_SECONDS}s'"

    def _wait(self, connection: Any, seconds: float, *args: Any, **options: Any) -> Any:
        """A frozen server enforces no timeout of its own, and its kernel keeps the socket alive."""
        try:
            return psycopg.Connection.wait(connection, *args, **options | {"timeout": seconds})
        except psycopg.errors._WaitTimeout:
            if self.pooled:  # outside a transaction, nothing else would stop the statement
                with suppress(psycopg.Error):
                    connection.cancel_safe(timeout=1)
            connection.pgconn.finish()
            raise psycopg.OperationalError(f"PostgreSQL was silent for {seconds} seconds") from None

    def is_usable(self) -> bool:
        """Checks the socket before each request: a server that has stopped has said so there."""
        if self.connection and not (self.connection.closed or self.errors_occurred):
            incoming = select.poll()
            incoming.register(self.connection.fileno(), select.POLLIN)
            if not incoming.poll(0):
                return True
        return super().is_usable()

    def close_if_health_check_failed(self) -> None:
        """Also leaves a server that has turned read-only: the address may lead to a new primary.

        Django calls this before each query, so it covers threads that serve no requests.
        """
        if self.needs_primary and self.autocommit and _has_turned_read_only(self.connection):
            self.close()
        super().close_if_health_check_failed()

    def create_cursor(self, name: str | None = None) -> Any:
        """A named cursor lives in the session, so behind a pooler all rows are fetched at once."""
        return _with_fast_times(super().create_cursor(None if self.pooled else name))

    def cursor_kept_for(self, sql: str) -> Any:
        """Gives a cursor that sends values apart from the SQL, so that the plan can be kept.

        A cursor that runs the same SQL again also keeps its converters.
        """
        self.close_if_health_check_failed()
        if self.connection is None:
            self.ensure_connection()
        if sql not in self.kept_cursors:
            with self.wrap_database_errors:
                kind = _NumberingCursor if sql.count("%s") > FEW_VALUES else psycopg.Cursor
                self.kept_cursors[sql] = _with_fast_times(kind(self.connection))
        return self._prepare_cursor(self.kept_cursors[sql])  # type: ignore[attr-defined]

    def can_begin_with_queries(self) -> bool:
        """Says whether an atomic block has sent nothing yet, in a session that can keep plans.

        An execute wrapper would not see such queries, so it rules them out.
        """
        if self.pooled or self.execute_wrappers or not (self.in_atomic_block and self.connection):
            return False
        return bool(self.connection.pgconn.transaction_status == TransactionStatus.IDLE)

    def begin_with(self, queries: Sequence[tuple[str, Sequence[Any]]]) -> list[Rows]:
        with self.wrap_database_errors:
            return self.opener.begin_with(queries)

    def rollback(self) -> None:
        super().rollback()
        if self.connection:
            self.opener.forget()

    def savepoint_rollback(self, sid: str) -> None:
        super().savepoint_rollback(sid)
        if self.connection:
            self.opener.forget()

    # 0.1.0 offered these two. A method cannot be kept in `kariba_site.compat`.

    def writing_together(self) -> AbstractContextManager[None]:
        return nullcontext()

    def write(self, table: str, sql: str, values: Sequence[Any]) -> None:
        self.cursor_kept_for(sql).execute(sql, values)


class _NumberingCursor(psycopg.RawCursor[Any]):
    """Numbers a statement's values once. psycopg would parse a long statement every time."""

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        return super().execute(numbered(query, len(params)), params, **options)


def _meets_a_pooler(connection: psycopg.Connection[Any]) -> bool:
    """Detects a pooler, which greets with a made-up process id where PostgreSQL gives its own."""
    if connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,):
        return False
    _advise_once()
    return True


@cache
def _advise_once() -> None:
    logger.warning(POOLER_ADVICE)


def _has_turned_read_only(connection: psycopg.Connection[Any] | None) -> bool:
    """Costs no query: PostgreSQL reports the change with its next answer."""
    if connection is None or connection.closed:
        return False
    return connection.pgconn.parameter_status(b"default_transaction_read_only") == b"on"


def _with_fast_times(cursor: Any) -> Any:
    """Has psycopg read times. Django's slower loader only adds the zone that the session has."""
    oid = psycopg.adapters.types["timestamptz"].oid
    cursor.adapters.register_loader(oid, psycopg.adapters.get_loader(oid, Format.TEXT))
    return cursor
