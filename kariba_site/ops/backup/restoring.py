"""Putting a backup in a site's place, in one transaction: a failure leaves the site as it was."""

from base64 import b64decode
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from django.conf import settings
from django.core.management import CommandError
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from games.clocks.heartbeat import Part
from games.models import Heartbeat, Outage
from kariba_site.ops.backup import archive, rewinding, tables
from kariba_site.ops.backup.contents import MATCHES, count_site
from kariba_site.ops.backup.taking import write_site

LOCK_ATTEMPTS = 60


def restore(path: archive.Source, *, replace: bool, copy_to: Path | None = None) -> archive.Header:
    """Makes the site what the backup holds. A site that is there is first saved to `copy_to`."""
    header = archive.check(path)
    taken_at = datetime.fromisoformat(header.taken_at)
    migrations = {(app, name) for app, name in header.migrations}
    loader = MigrationLoader(None)
    known = loader.graph.nodes
    if migrations - known.keys():
        raise CommandError(f"{path} comes from a newer release. Upgrade Kariba first.")
    shapes = tables.after(loader, migrations)
    with _placing(_files(header)), _one_transaction():
        tables.lift_timeouts()
        old = _lock_site(replace=replace)
        stamps = rewinding.note_stamps(old[MATCHES], taken_at) if MATCHES in old else {}
        with _keeping_a_copy(copy_to if old else None):
            _drop(old)
            _migrate(migrations)
            _load(path, shapes)
            _migrate(known)
            emit_post_migrate_signal(0, False, connection.alias)  # permissions of newer models
            _record_outage(taken_at)
            rewinding.mark_changed(stamps)
    return header


def _files(header: archive.Header) -> dict[str, bytes]:
    keys = {"secret-key": header.secret_key, "vapid-key": header.vapid_key}
    pages = {name: b64decode(content) for name, content in header.pages.items()}
    return pages | {name: key.encode() for name, key in keys.items() if key}


@contextmanager
def _placing(files: dict[str, bytes]) -> Iterator[None]:
    """Writes the files before its block, when a full disk does no harm, and names them after."""
    archive.discard_abandoned_drafts(settings.DATA_DIR)
    with ExitStack() as drafts:
        for name, content in files.items():
            draft = drafts.enter_context(archive.replacing(settings.DATA_DIR / name))
            draft.write(content)
            draft.flush()
        yield


@contextmanager
def _one_transaction() -> Iterator[None]:
    """Opens a transaction with key checks off, without which SQLite changes no schema in one."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _lock_site(*, replace: bool) -> tables.Tables:
    """Returns the tables that will be replaced, which nobody else can change from here on."""
    loader = MigrationLoader(connection)
    if loader.applied_migrations.keys() - loader.graph.nodes.keys():
        raise CommandError("This site comes from a newer release. Restore into an empty database.")
    if not replace and count_site():
        raise CommandError("This site has accounts or matches. Add --replace to replace them.")
    ours = tables.after(loader, loader.applied_migrations)
    if connection.vendor == "postgresql" and (names := _quoted_names(ours)):
        _lock(", ".join(names))
    return {name: ours[name] for name in connection.introspection.table_names() if name in ours}


@contextmanager
def _keeping_a_copy(path: Path | None) -> Iterator[None]:
    """Saves the locked site to `path`. If the block fails, the site stays and the copy goes."""
    if path is None:
        yield
        return
    try:
        path.parent.mkdir(exist_ok=True)
        archive.discard_abandoned_drafts(path.parent)
        with archive.replacing(path) as file:
            write_site(file)
    except (OSError, DatabaseError, ValueError) as error:
        raise CommandError(
            f"Cannot keep a copy of this site in {path.parent}: {' '.join(str(error).split())}."
            " Nothing has changed. To replace the site all the same, add --no-copy."
        ) from error
    try:
        yield
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _drop(ours: tables.Tables) -> None:
    """Drops our own tables, and no others. Emptying them would not get past the audit trail."""
    names = _quoted_names(ours)
    if connection.vendor == "sqlite":
        _run(*(f"DROP TABLE {name}" for name in names))
    elif names:
        _run(f"DROP TABLE {', '.join(names)}", "DROP FUNCTION IF EXISTS refuse_audit_change")


def _quoted_names(ours: tables.Tables) -> list[str]:
    present = {*ours, "cache", "django_migrations"} & {*connection.introspection.table_names()}
    return [connection.ops.quote_name(name) for name in sorted(present)]


def _lock(names: str) -> None:
    """Locks the tables. It lets go and tries again, so that it never loses a deadlock."""
    for _ in range(LOCK_ATTEMPTS):
        with suppress(OperationalError), transaction.atomic():
            _run("SET LOCAL lock_timeout = 300", f"LOCK {names}", "SET LOCAL lock_timeout = 0")
            return
    raise CommandError("The database is too busy. Stop the server and any backup, and try again.")


def _run(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def _migrate(wanted: Collection[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection, _settle)
    leaves = executor.loader.graph.leaf_nodes()
    steps = executor.migration_plan(leaves, clean_start=True)
    missing = {*wanted} - executor.loader.applied_migrations.keys()
    executor.migrate(
        leaves, [step for step in steps if (step[0].app_label, step[0].name) in missing]
    )


def _settle(action: str, *_details: Any) -> None:
    """Checks keys at once during a migration, and defers them again after it.

    PostgreSQL alters no table that has checks waiting, and any update of a row that this
    transaction loaded adds one.
    """
    if connection.vendor != "postgresql":
        return
    if action == "apply_start":
        _run("SET CONSTRAINTS ALL IMMEDIATE")
    elif action == "apply_success":
        _run("SET CONSTRAINTS ALL DEFERRED")


def _load(path: archive.Source, shapes: tables.Tables) -> None:
    for batch in archive.batches(path):
        tables.insert(shapes, batch)
    connection.check_constraints()
    _run(*connection.ops.sequence_reset_sql(no_style(), list(shapes.values())))


def _record_outage(taken_at: datetime) -> None:
    """The first beats will add the time from here until the server runs."""
    Outage.objects.create(started_at=taken_at, ended_at=max(taken_at, timezone.now()))
    for part in get_args(Part):
        Heartbeat.objects.get_or_create(part=part, defaults={"at": taken_at})
