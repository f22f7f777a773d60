"""The parts of `kariba connect`, with a made-up server. tests/flows has it against a real one."""

import shlex
import sys
from contextlib import closing

import httpx
import pytest

from games.api.samples import VIEW
from games.bots.connect import account, agenda, program
from games.bots.connect.server import CannotPlay, Server, Unavailable
from games.bots.connect.terms import Terms

TOKEN = "a-token-that-is-long-enough"
LAST_MOVE = "print(json.dumps(view['legal_moves'][-1]))"


class Time:
    """Stands in for the `time` module, and passes only in sleep."""

    now = 1000.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def time(monkeypatch):
    fake = Time()
    for module in ("server", "agenda", "account"):
        monkeypatch.setattr(f"games.bots.connect.{module}.time", fake)
    return fake


def answering(*answers):
    """A server that gives these answers in turn, and the list of requests that it has had."""
    asked = []

    def answer(request):
        asked.append(request)
        return answers[len(asked) - 1]

    return Server("https://kariba.example", TOKEN, httpx.MockTransport(answer)), asked


def fine(**body):
    return httpx.Response(200, json=body or {"id": "1"})


def not_now(status, wait):
    return httpx.Response(status, json={"code": "not_now"}, headers={"Retry-After": wait})


def running(code, timeout=60):
    source = (
        f"import json, os, sys, time\nfor line in sys.stdin:\n view = json.loads(line)\n {code}"
    )
    return closing(program.Program(shlex.join([sys.executable, "-Suc", source]), {}, timeout))


@pytest.mark.parametrize(("path", "held_for"), [("moves", 40), ("join", 0)])
def test_a_rate_limit_holds_every_request_unless_it_is_on_joining(time, path, held_for):
    server, _ = answering(not_now(429, "40"), fine())
    with pytest.raises(Unavailable) as refused:
        server.post(f"/matches/1/{path}")
    server.get("/matches/2")
    assert (refused.value.retry_after, time.now - Time.now) == (40, held_for)


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("Thu, 01 Jan 2015 00:00:00 GMT", 0), ("soon", None)]
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    with pytest.raises(Unavailable) as refused:
        answering(not_now(503, header))[0].get("/me")
    assert refused.value.retry_after == seconds


def test_a_match_that_was_put_off_keeps_its_time_and_holds_up_no_other(time):
    turns = agenda.Agenda()
    turns.add("a")
    turns.put_off(turns.take(0), retry_after=40)
    for each in "ab":
        turns.add(each)
    time.sleep(39)
    assert [turns.take(0), turns.take(0)] == ["b", None]
    time.sleep(1)
    assert turns.take(0) == "a"


def test_news_of_a_match_in_hand_is_kept_until_that_is_done():
    turns = agenda.Agenda()
    turns.add("a")
    assert turns.take(0) == "a"
    turns.add("a")
    assert turns.take(0) is None
    turns.done("a")
    assert turns.take(0) == "a"


def test_signing_in_waits_for_a_server_that_says_how_long(time):
    no_match = httpx.Response(404, json={"code": "not_found"})
    me = fine(username="robo", is_bot=True)
    server, _ = answering(not_now(503, "30"), fine(features=["bot_accounts"]), me, no_match)
    assert (account.sign_in(server), time.now - Time.now) == ("robo", 30)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (httpx.Response(200, text="<html>"), "as a Kariba server"),
        (httpx.Response(404, text="Not here"), "as a Kariba server"),
        (fine(hello="world"), "as a Kariba server"),
        (fine(features=["matches"]), "no bots' accounts"),
        (
            httpx.Response(301, headers={"Location": "https://new.example/api/v1/server"}),
            r"redirects to https://new\.example\. ",
        ),
    ],
)
def test_an_address_of_something_else_is_named_as_such(answer, cause):
    server, asked = answering(answer)
    with pytest.raises(CannotPlay, match=cause):
        account.sign_in(server)
    assert len(asked) == 1


@pytest.mark.parametrize(
    "url",
    ["", "kariba.example", "ftp://a", "http://", "http://a:b", "http://me:pw@a", "http://a?b"],
)
def test_a_malformed_address_is_refused(url):
    with pytest.raises(CannotPlay, match="URL must be"):
        Server(url, TOKEN)


def test_the_next_page_is_asked_of_the_same_server():
    first = fine(results=[1], next="https://elsewhere.example/api/v1/matches?cursor=c")
    server, asked = answering(first, fine(results=[2], next=None))
    assert list(server.matches(status="waiting")) == [1, 2]
    assert (asked[1].url.host, asked[1].url.params["cursor"]) == ("kariba.example", "c")


@pytest.mark.parametrize(
    ("change", "matches", "reason"),
    [
        ({}, 1, None),
        ({}, 2, "later"),
        ({"variant": "one_of_a_later_release"}, 2, "variant"),
        ({"players": 3}, 0, "variant"),
        ({"turn_seconds": 59}, 0, "too_fast"),
        ({"turn_seconds": 61}, 0, "too_slow"),
        ({"rated": True}, 0, "other"),
    ],
)
def test_an_invitation_is_declined_with_the_reason_that_fits(change, matches, reason):
    terms = Terms(players=[2], min_turn_seconds=60, max_turn_seconds=60, max_matches=2)
    assert terms.objection(VIEW["settings"] | {"turn_seconds": 60} | change, matches) == reason


def test_the_token_is_in_no_variable_of_the_program():
    ours = {"KARIBA_TOKEN": TOKEN, "HEADER": f"Bearer {TOKEN}", "PATH": "/bin"}
    assert program.without(TOKEN, ours) == {"PATH": "/bin"}
    assert program.without("b", {"KARIBA_TOKEN": "b", "PATH": "/bin"}) == {"PATH": "/bin"}


@pytest.mark.parametrize(
    ("code", "timeout", "cause"),
    [
        ("sys.exit(3)", 60, "ended before"),
        ("time.sleep(600)", 0.05, "gave no line"),
        ("print('hello')", 60, "not a move"),
        ("""print('{"animal": 1, "count": 9}')""", 60, "not among the legal"),
    ],
)
def test_a_program_that_keeps_failing_costs_no_turn(code, timeout, cause, caplog):
    with running(code, timeout) as failing:
        assert failing.move(VIEW) in VIEW["legal_moves"]
        failing.require_started()
    assert [cause in line for line in caplog.messages] == [True, True, False]


def test_a_program_that_crashed_is_started_anew_and_asked_again(tmp_path, caplog):
    mark = str(tmp_path / "crashed")
    code = f"os.path.exists({mark!r}) or sys.exit(os.mkdir({mark!r})); {LAST_MOVE}"
    with running(code) as flaky:
        assert flaky.move(VIEW) == VIEW["legal_moves"][-1]
    assert len(caplog.messages) == 1
