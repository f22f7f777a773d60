"""What `kariba doctor` looks at. It changes nothing, and sends no mail."""

import difflib
import shutil
import tempfile
from collections.abc import Iterator
from typing import Literal, NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader

from games.clocks.heartbeat import sweep_is_late
from kariba_site.db import diagnosis, timeouts
from kariba_site.ops import probes
from kariba_site.ops.backup.contents import count_site, describe_empty_database
from kariba_site.settings import env

LOW_DISK_BYTES = 200 * 2**20


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str


def examine() -> Iterator[Finding]:
    yield from list(_settings()) or [Finding("ok", "settings", "All are known and valid.")]
    yield _folder()
    yield from _database()
    yield from _broker()
    yield _mail()


def _settings() -> Iterator[Finding]:
    for name in sorted(env.values.keys() - env.asked):
        if name.startswith("KARIBA_") and not name.startswith("KARIBA_TEST_"):
            close = difflib.get_close_matches(name, env.asked, n=1, cutoff=0.8)
            advice = f"Did you mean {close[0]}?" if close else "Remove it."
            yield Finding("problem", "settings", f"{name} is not a setting. {advice}")
    for text in _risks():
        yield Finding("warning", "settings", text)


def _risks() -> Iterator[str]:
    if not settings.BASE_URL.startswith("https:"):
        yield "For a public site, set KARIBA_BASE_URL to its https address."
    elif not settings.TRUSTED_PROXIES:
        yield "Set KARIBA_TRUSTED_PROXIES, or all who come through the proxy share one rate limit."
    for name in ("RATE_LIMITS", "STAFF_MFA"):
        if not getattr(settings, name):
            yield f"KARIBA_{name} is off. Turn it on for a public site."
    if settings.WEBHOOK_ALLOW_PRIVATE:
        yield "KARIBA_WEBHOOK_ALLOW_PRIVATE lets players reach your network. Turn it off."


def _folder() -> Finding:
    folder = settings.DATA_DIR
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        text = f"Cannot write in {folder}: {error.strerror}. Check its owner and its disk."
        return Finding("problem", "folder", text)
    if shutil.disk_usage(folder).free < LOW_DISK_BYTES:
        return Finding("warning", "folder", f"The disk of {folder} is nearly full. Make room.")
    if folder.stat().st_mode & 0o077:
        return Finding("warning", "folder", f"Others may look into {folder}. Give it mode 700.")
    return Finding("ok", "folder", str(folder))


def _database() -> Iterator[Finding]:
    try:
        timeouts.limit_to(timeouts.WEB_SECONDS)
        if diagnosis.is_read_only():
            yield Finding("problem", "database", diagnosis.READ_ONLY)
            return
        probes.write_to_database()
        loader = MigrationLoader(connection)
        yield Finding(
            "ok", "database", f"{connection.display_name} answers. It has {count_site()}."
        )
        if diagnosis.has_undeclared_pooler():
            yield Finding("problem", "database", diagnosis.POOLER_ADVICE)
        yield from _postgres_settings()
        yield (migrations := _migrations(loader))
        if migrations.level == "ok":
            yield _sweep()
    except Error as error:
        text = probes.explain(error, "DATABASE_URL", _database_advice())
        yield Finding("problem", "database", text)


def _database_advice() -> str:
    if connection.vendor != "sqlite":
        return "Check DATABASE_URL, and that the database is running."
    return (
        f"Check the owner and disk of {connection.settings_dict['NAME']}. If it is damaged, stop"
        " the server, move it away with its -wal and -shm files, and run `kariba restore`."
    )


def _postgres_settings() -> Iterator[Finding]:
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        for name in ("fsync", "synchronous_commit"):
            cursor.execute("SELECT current_setting(%s)", [name])
            if cursor.fetchone() == ("off",):
                text = f"Turn on PostgreSQL's {name}, or a crash can lose answered moves."
                yield Finding("problem", "database", text)
        cursor.execute("SHOW server_encoding")
        if (encoding := cursor.fetchone()[0]) != "UTF8":
            text = (
                f"Its encoding is {encoding}, so some of what players write cannot be stored."
                " Back up, and restore into a database that was made with --encoding UTF8."
            )
            yield Finding("problem", "database", text)


def _migrations(loader: MigrationLoader) -> Finding:
    applied, known = loader.applied_migrations.keys(), loader.graph.nodes.keys()
    if applied - known:
        text = "The database comes from a newer release. Upgrade Kariba."
        return Finding("problem", "migrations", text)
    if not (missing := known - applied):
        return Finding("ok", "migrations", "All are applied.")
    if not diagnosis.may_create_tables():
        text = f"{len(missing)} to apply, but no table may be created. {diagnosis.NOT_OWNER_ADVICE}"
    elif applied:
        text = f"{len(missing)} to apply. Run `kariba migrate`."
    else:
        text = describe_empty_database()
    return Finding("problem", "migrations", text)


def _sweep() -> Finding:
    if sweep_is_late():
        advice = "Start `kariba serve`, or check `kariba worker`, `kariba beat` and the broker."
        return Finding("problem", "sweep", f"None has run lately, so clocks stand still. {advice}")
    return Finding("ok", "sweep", "One has just run.")


def _broker() -> Iterator[Finding]:
    try:
        probes.use_broker()
    except Exception as error:  # Celery passes on whatever its transport raises
        yield Finding("problem", "broker", probes.explain(error, "REDIS_URL", _broker_advice()))
        return
    if not settings.REDIS_URL:
        yield Finding("ok", "broker", "A queue in the data folder, which serves one host.")
    elif "ssl_cert_reqs=none" in settings.REDIS_URL:
        text = "Redis answers, but ssl_cert_reqs in REDIS_URL lets anyone pose as it."
        yield Finding("warning", "broker", text)
    else:
        yield Finding("ok", "broker", "Redis takes a message, and gives it back.")


def _broker_advice() -> str:
    if not settings.REDIS_URL:
        return "Check its owner and its disk."
    if settings.REDIS_URL.startswith("rediss:"):  # a plain port meets TLS with silence
        return "Check REDIS_URL, and that Redis is running with TLS on that port."
    return "Check REDIS_URL, and that Redis is running."


def _mail() -> Finding:
    if not settings.EMAIL_HOST:
        text = f"Mail only goes to files in {settings.EMAIL_FILE_PATH}. Set EMAIL_URL to send it."
        return Finding("warning", "mail", text)
    try:
        probes.use_mail_server()
    except (OSError, ValueError) as error:  # smtplib's errors are among these
        usual = "Check the scheme, host and port in EMAIL_URL."
        return Finding("problem", "mail", probes.explain(error, "EMAIL_URL", usual))
    if settings.DEFAULT_FROM_EMAIL.endswith("@localhost>"):
        return Finding("warning", "mail", "The sender is at localhost. Set KARIBA_EMAIL_FROM.")
    return Finding("ok", "mail", f"{settings.EMAIL_HOST} answers, and accepts the sender.")
