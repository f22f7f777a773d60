import json
import logging
import re

import pytest
from django.db import IntegrityError
from django.urls import get_resolver

from kariba_site.ops.monitoring import logs, request_stats

KEYED = [
    re.sub("<str:(key|code)>", "s3cret", route)
    for route in request_stats.routes(get_resolver().url_patterns)
    if re.search("<str:(key|code)>", route)
]


def record(message, *arguments, error=None):
    raised = error and (type(error), error, error.__traceback__)
    return logging.LogRecord("test", logging.ERROR, "", 1, message, arguments, raised)


@pytest.fixture(params=[logs.Lines, logs.Json])
def write(request):
    return request.param().format


@pytest.mark.parametrize(
    "text",
    [
        *KEYED,
        "Bearer s3cret",
        "/stream?ticket=s3cret",
        "redis://:s3cret@host",
        "kariba_" + "s3cret" * 8,
    ],
)
def test_secrets_are_hidden(write, text):
    assert "s3cret" not in write(record("Failed: %s", text))


def test_an_error_is_named_and_placed_but_not_quoted(write):
    hand = [1, 1, 4, 8, 8]
    try:
        try:
            raise KeyError(hand)
        except KeyError as cause:
            raise ValueError(f"no such card in {hand}") from cause
    except ValueError as error:
        written = write(record("Raised %s, or %s", error, repr(error), error=error))
    assert str(hand) not in written
    assert all(word in written for word in ("KeyError", "ValueError", "test_logs.py"))


def test_a_database_error_keeps_its_cause_and_loses_its_row(write):
    error = IntegrityError("violates a constraint\nDETAIL: Failing row contains (s3cret)")
    written = write(record("Failed: %s", error, error=error))
    assert "violates a constraint" in written
    assert "s3cret" not in written


def test_a_users_text_stays_on_its_line(write):
    assert write(record("Of %s", 'a\nERROR\x1b[2J\u2028"')).isprintable()


def test_json_gives_the_text_back():
    assert json.loads(logs.Json().format(record("%s", 'я\n"')))["message"] == 'я\n"'
