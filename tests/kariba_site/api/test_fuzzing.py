"""Whatever is sent, a parser accepts it or refuses it, and never fails."""

import contextlib
import json
import re
from urllib.parse import urlencode

import pytest
from django.db import transaction
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from accounts.lib.api.codec import from_json, to_json
from accounts.lib.errors import Invalid
from games.engine import record_check, record_reader
from games.engine.errors import BadRecord
from tests.support.api import start
from tests.support.positions import RECORDS

pytestmark = pytest.mark.usefixtures("no_rate_limits")  # each call is rolled back

seeded = settings(derandomize=True, database=None, deadline=None)

AWKWARD = ["", "\0", "-1", "0", "1", "2", "²", "٣", "1e999", "NaN", "9" * 30, "9" * 5000, "on"]
AWKWARD += ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9999-12-31", "http://["]
# Hypothesis's own alphabet is the same, but it takes seconds to work out from the UTF-8 codec.
values = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
pieces = st.sampled_from([*'[]{},:"-', "null", "true", "1e999", "NaN", '"\\ud800"', "[" * 2000])
splices = st.tuples(st.floats(0, 1), st.integers(0, 20), pieces | values)


def spliced(text, edits):
    for where, cut, piece in edits:
        at = int(where * len(text))
        text = text[:at] + piece + text[at + cut :]
    return text


@settings(seeded, max_examples=300)
@given(st.sampled_from(sorted(RECORDS.rglob("*.json"))), st.lists(splices, min_size=1, max_size=3))
def test_a_mangled_record_is_read_or_refused_in_one_plain_line(file, edits):
    try:
        record_check.check(record_reader.read(spliced(file.read_text("utf-8"), edits)))
    except BadRecord as error:
        line = str(error)
    else:
        return
    assert line.isprintable()


@settings(seeded, max_examples=300)
@given(st.binary() | st.lists(splices).map(lambda e: spliced('{"a":[1,"b"]}', e).encode()))
def test_a_body_is_read_as_json_reads_it_or_refused_in_a_document(body):
    try:
        value = from_json(body)
    except Invalid as error:
        value = error
    if isinstance(value, Invalid):
        assert json.loads(to_json(value.document()))["status"] == 400
    else:
        assert value == json.loads(body.decode("utf-8-sig").strip() or "{}")


@contextlib.contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def browser(ana):
    client = Client(headers={"Authorization": f"Bearer {ana.token}"})
    client.force_login(ana.user)
    return client


def test_no_query_string_fails(browser, ana, bobo):
    table = f"/matches/{start(ana, bobo)['id']}"
    lists = ["/matches", "/lobby", "/me/notifications", "/leaderboard", f"{table}/events"]
    paths = [f"/api/v1{path}" for path in (*lists, f"{table}/messages")]
    paths += ["/", "/lobby", "/inbox", "/leaderboard", "/join", table, f"{table}/chat"]
    assert {browser.get(path).status_code for path in paths} == {200}
    names = "page cursor limit after since changed_since status my_turn players code match user"

    @settings(seeded, max_examples=100)
    @given(st.sampled_from(paths), st.dictionaries(st.sampled_from(names.split()), values))
    def ask(path, query):
        assert browser.get(path, query).status_code < 500

    ask()


def forms_on(html, path):
    for head, inside in re.findall(r'<form([^>]*method="post"[^>]*)>(.*?)</form>', html, re.DOTALL):
        action = re.search(r'action="([^"#]+)', head)
        names = set(re.findall(r' name="([^"]+)"', inside)) - {"csrfmiddlewaretoken"}
        if names:
            yield action[1] if action else path, tuple(sorted(names))


def test_no_form_fails(browser, ana, bobo):
    pages = [f"/matches/{match['id']}" for match in (start(ana, bobo), ana.create())]
    pages += ["/", "/new-match", "/join", "/settings"]
    pages += [f"/settings/{each}" for each in ("notifications", "vacation", "blocks", "apps")]
    forms = sorted({form for path in pages for form in forms_on(browser.get(path).text, path)})
    assert len(forms) >= 8

    @settings(seeded, max_examples=100)
    @given(st.sampled_from(forms), st.data())
    def send(form, data):
        action, names = form
        body = urlencode(
            data.draw(st.fixed_dictionaries({}, optional=dict.fromkeys(names, values)))
        )
        with undone():
            answer = browser.post(action, body, "application/x-www-form-urlencoded")
        assert answer.status_code < 500

    send()
