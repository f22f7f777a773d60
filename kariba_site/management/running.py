"""What the commands share."""

import contextlib
import signal
import sys
from collections.abc import Iterator

from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from kariba_site.ops import probes
from kariba_site.ops.backup.contents import describe_empty_database
from kariba_site.server.supervisor import KeepsDying, Role, Supervisor


class RunningCommand(BaseCommand):
    requires_system_checks = ()

    def supervise(self, roles: list[Role], greeting: str) -> None:
        connections.close_all()  # a connection must not cross a fork
        try:
            Supervisor(roles).run(on_started=lambda: self._say(greeting))
        except KeepsDying as error:
            raise CommandError(error) from error

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def migrate() -> None:
    with explaining_the_database():
        call_command("migrate", interactive=False, verbosity=0)


def require_migrations() -> None:
    """Parts that start alone do not migrate, because several may start at once."""
    with explaining_the_database():
        executor = MigrationExecutor(connection)
        if not executor.loader.applied_migrations:
            raise CommandError(describe_empty_database())
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise CommandError("The database is not up to date. Run `kariba migrate` first.")


@contextlib.contextmanager
def explaining_the_database() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise CommandError(probes.explain_database_error(error)) from error


@contextlib.contextmanager
def tidying_up_if_stopped() -> Iterator[None]:
    """Turns SIGTERM into an exit. Left to itself, it ends Python without running any `finally`."""
    before = signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
