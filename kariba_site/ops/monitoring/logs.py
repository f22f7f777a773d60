"""Formats log records as lines or JSON, without anything that opens an account or shows a hand."""

import json
import logging
import re
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime

from django import db

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

SECRETS = re.compile(
    r"(/(?:verify-email|reset-password|unsubscribe|befriend|join|(?:\w+-)?invites)/)(?!<str:)\S+"
    r"|(\bBearer |[?&](?:ticket|code|key|token|next)=)[^\s&]+"
    r"|(://[^\s/:@]*:)[^\s/]+(?=@)"
    r"|(kariba_)[\w-]{43}"
)
# Their first line speaks of code, sockets or tables. Any other error may quote a hand or a token.
QUOTABLE = (
    *(OSError, ImportError, NameError, AttributeError, TypeError),
    *(db.OperationalError, db.InterfaceError, db.InternalError, db.IntegrityError),
)
BROKERS = ("kombu.", "redis.")


class Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        during = f" [{found}]" if (found := request_id.get()) else ""
        head = f"{self.formatTime(record)} {record.levelname} {record.name}{during}"
        lines = [f"{head}: {_message(record)}", *(f"  {line}" for line in _trace(record))]
        return "\n".join(map(_printable, lines))


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.processName,
            "request_id": request_id.get(),
            "message": _message(record),
            "traceback": "\n".join(_trace(record)) or None,
            **getattr(record, "facts", {}),
        }
        return json.dumps({name: value for name, value in entry.items() if value is not None})


def _message(record: logging.LogRecord) -> str:
    text = record.getMessage()
    arguments = record.args if isinstance(record.args, tuple) else ()
    for error in (*arguments, *_causes(record)):
        if isinstance(error, BaseException):
            text = _without_words_of(error, text)
    return _without_secrets(text)


def _without_words_of(error: BaseException, text: str) -> str:
    quotes = [re.escape(repr(error)), rf"(?<!\w){re.escape(str(error))}(?!\w)"]
    return re.sub("|".join(quotes if str(error) else quotes[:1]), lambda _: _name(error), text)


def _without_secrets(text: str) -> str:
    return SECRETS.sub(lambda found: "".join(found.groups("")) + "[hidden]", text)


def _name(error: BaseException) -> str:
    kind = type(error)
    ours = isinstance(error, QUOTABLE) or kind is db.DatabaseError
    if ours or kind.__module__.startswith(BROKERS):
        return f"{kind.__name__}: " + str(error).partition("\n")[0]
    return kind.__name__


def _causes(record: logging.LogRecord) -> list[BaseException]:
    """The record's error, after those that led to it."""
    errors: list[BaseException] = []
    error = record.exc_info[1] if record.exc_info else None
    while isinstance(error, BaseException) and error not in errors:
        errors.insert(0, error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return errors


def _trace(record: logging.LogRecord) -> Iterator[str]:
    for error in _causes(record):
        yield "Traceback (most recent call last):"
        yield from "".join(traceback.format_tb(error.__traceback__)).splitlines()
        yield _without_secrets(_name(error))


def _printable(text: str) -> str:
    """Escapes control characters, so that no user's text starts a line or steers a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
