"""Tries each service through the code that the server uses, and explains a failure.

A client of `doctor`'s own could pass where the server fails, or fail where the server works.
"""

import re
import smtplib
from contextlib import suppress
from email.utils import parseaddr
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.mail import get_connection
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from accounts.lib import smtp
from kariba_site.db import diagnosis

MAIL_TIMEOUT_SECONDS = 5
# The drivers wrap errors in types of their own, so a cause is known by its words. The first wins.
ADVICE = {
    r"No module named": "The install is incomplete. Install Kariba again, with its pins.",
    r"certificate.verify.failed": "Check the host in {url}, and who signed its certificate.",
    r"WRONG_VERSION_NUMBER|record layer|STARTTLS": "The scheme and port in {url} disagree on TLS.",
    r"password|authenticat|^535 ": "Check the user and password in {url}.",
    r"read only replica": "Point {url} at the primary server.",
    r'database ".*" does not exist': "Create it, or correct its name in {url}.",
    r"permission denied for schema": diagnosis.NOT_OWNER_ADVICE,
    r"permission denied for|no permissions": "Give the user in {url} that permission.",
    r"maxmemory": "Give Redis more memory.",
}


def write_to_database() -> None:
    """Makes a write that changes no row, but needs the same permission as one that does."""
    recorder = MigrationRecorder(connection)
    if recorder.has_table():
        recorder.migration_qs.filter(app="").update(app="")


def use_broker() -> None:
    """Loads the workers' code, and passes a message through a queue that no worker reads."""
    from kariba_site.celery import app  # noqa: PLC0415 - it needs the settings
    from kariba_site.server import workers  # noqa: PLC0415 - its failure is a finding

    workers.roles()
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
        if settings.REDIS_URL:
            _pass_a_message(app, broker)
    if not settings.REDIS_URL:
        # No message here: run by another user, it would leave folders that the server cannot use.
        for folder in (settings.DATA_DIR / "queue").glob("*/"):
            with suppress(FileNotFoundError):
                (folder / "lock").open("r+").close()


def _pass_a_message(app: Any, broker: Any) -> None:
    queue = f"doctor-{uuid4().hex}"
    app.send_task("doctor", queue=queue, connection=broker, retry=False, ignore_result=True)
    message = broker.default_channel.basic_get(queue, no_ack=True)
    broker.default_channel.queue_delete(queue)
    if message is None:
        raise OSError("Redis took a message, and lost it")


def use_mail_server() -> None:
    """Greets, logs in and names the sender, as each mail does. It stops before any recipient."""
    backend = get_connection(timeout=MAIL_TIMEOUT_SECONDS)
    sender = parseaddr(settings.DEFAULT_FROM_EMAIL)[1]
    try:
        backend.open()
        backend.connection.ehlo_or_helo_if_needed()
        code, words = backend.connection.mail(sender)
        if code != 250:
            raise smtplib.SMTPSenderRefused(code, words, sender)
    finally:
        with suppress(OSError):
            backend.close()


def explain(error: Exception, url_setting: str, usual_advice: str) -> str:
    """What went wrong and what to do about it, in one line."""
    reply = smtp.reply_in(error)
    words = f"{reply.code} {reply.words}" if reply else str(error)
    if isinstance(error, smtplib.SMTPSenderRefused):
        usual_advice = f"The server refuses mail from {error.sender}. Check KARIBA_EMAIL_FROM."
    words = " ".join(words.split()).rstrip(".?")
    known = (advice for sign, advice in ADVICE.items() if re.search(sign, words, re.IGNORECASE))
    return f"{words}. {next(known, '').format(url=url_setting) or usual_advice}"


def explain_database_error(error: Exception) -> str:
    text = explain(error, "DATABASE_URL", "`kariba doctor` may say more.")
    return f"Cannot use the database: {text}"
