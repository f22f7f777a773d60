"""The web threads are shared out by person. Requests go through the bridge, with no socket."""

import asyncio
import json
import sys
import threading
import time
from collections import OrderedDict
from functools import wraps
from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.http import StreamingHttpResponse

from accounts.ratelimit.rules import PERSON
from kariba_site.server import bridge, callers, lanes, wsgi
from kariba_site.web.shell.errors import busy_page


class Site:
    """Two threads, behind which `/held` waits for `release`. A secret starts with its owner."""

    def __init__(self):
        self.bridge = bridge.Bridge(self.answer, threads=2, max_body=10, busy_page=busy_page)
        self.release, self.started, self.read, self.closed = threading.Event(), [], [], []
        self.salt = uuid4().hex

    def answer(self, environ, start_response):
        secret = environ.get("HTTP_AUTHORIZATION", "")[7:] or environ.get("HTTP_COOKIE", "")[10:]
        environ[PERSON] = name if (name := secret.partition("-")[0]) in ("ana", "bobo") else None
        self.started.append(path := environ["PATH_INFO"])
        if path == "/held":
            self.release.wait(60)
        start_response("200 OK", [])
        if path != "/long":
            return [b"done"]
        response = StreamingHttpResponse(self.pieces())
        response.close = lambda: self.closed.append(threading.current_thread().name)
        return response

    def pieces(self):
        for number in range(5):
            self.read.append(number)
            yield b"%d" % number

    def ask(
        self,
        path="/",
        token=None,
        session=None,
        address="10.0.0.1",
        send=None,
        is_gone=bool,
        headers=(),
    ):
        """Gives a task, whose result is the status and the body."""
        headers = list(headers)
        headers += [(b"authorization", f"Bearer {token}-{self.salt}".encode())] if token else []
        headers += [(b"cookie", f"sessionid={session}-{self.salt}".encode())] if session else []
        scope = {"method": "GET", "raw_path": path.encode(), "query_string": b"", "scheme": "http"}
        scope |= {"headers": headers, "client": (address, 1), "server": None, "http_version": "1.1"}
        incoming, sent = [{"type": "http.request", "body": b"", "more_body": False}], []

        async def receive():
            return incoming.pop() if incoming else {"type": "http.disconnect"}

        async def keep(part):
            sent.append(part)
            if send and len(sent) > 2:
                await send()

        async def exchange():
            await self.bridge(scope | {bridge.IS_GONE: is_gone}, receive, keep)
            return sent and (sent[0]["status"], b"".join(part["body"] for part in sent[1:]))

        return asyncio.create_task(exchange())


DONE = (200, b"done")


@pytest.fixture
def site(settings):
    settings.RATE_LIMITS = True
    site = Site()
    yield site
    site.release.set()


def on_a_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(asyncio.wait_for(test(**fixtures), 60)))


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.001)


@on_a_loop
async def test_a_person_holds_one_thread_whatever_their_tokens_sessions_and_addresses(site):
    ways = [{"token": "ana-1"}, {"token": "ana-2", "address": "10.0.0.2"}, {"session": "ana-3"}]
    for way in ways:
        await site.ask(**way)
    flood = [site.ask("/held", **way) for way in ways * 5]
    await until(lambda: "/held" in site.started)
    assert await site.ask(token="bobo") == DONE  # who shares her address
    assert site.started.count("/held") == 1
    site.release.set()
    assert await asyncio.gather(*flood) == [DONE] * 15


@on_a_loop
async def test_made_up_secrets_share_their_address_but_not_with_those_who_are_known(site):
    await site.ask(session="bobo")
    flood = [site.ask("/held", **{kind: n}) for n in range(8) for kind in ("token", "session")]
    await until(lambda: "/held" in site.started)
    others = site.ask(session="bobo"), site.ask(address="10.0.0.2"), site.ask("/healthz")
    assert await asyncio.gather(*others) == [DONE] * 3
    assert site.started.count("/held") == 1
    site.release.set()
    await asyncio.gather(*flood)


@on_a_loop
async def test_a_burst_leaves_the_households_lane_once_its_owner_is_known(site):
    burst = [site.ask(path, token="ana") for path in ("/", "/held", "/held")]
    assert await site.ask(token="bobo") == DONE
    site.release.set()
    await asyncio.gather(*burst)


def test_a_secret_is_forgotten_when_long_unconfirmed_or_crowded_out(site, monkeypatch):
    def key_after(token, person=None):
        environ = {"HTTP_AUTHORIZATION": f"Bearer {token}", "PATH_INFO": "/", PERSON: person}
        (caller := callers.Caller(environ, bool)).learn()
        return caller.key()

    monkeypatch.setattr(callers, "_people", OrderedDict())
    monkeypatch.setattr(callers, "MOST_DOUBTS", 2)
    monkeypatch.setattr(callers, "REMEMBERED", 1)
    stranger = key_after("made-up")
    keys = [key_after("a", found) for found in ("ana", None, "ana", None, None)]
    assert keys == ["ana", "ana", "ana", "ana", stranger]
    assert [key_after("a", "ana"), key_after("b", "bobo"), key_after("a")][1:] == ["bobo", stranger]


@on_a_loop
async def test_only_the_greedy_are_refused(site, monkeypatch):
    monkeypatch.setattr(lanes, "MOST_WAITING", 2)
    monkeypatch.setattr(lanes, "REFUSAL_SECONDS", 0)
    *taken, extra = [site.ask("/held") for _ in range(4)]
    assert (await extra)[0] == 429
    assert await site.ask(address="10.0.0.2") == DONE
    site.release.set()
    assert await asyncio.gather(*taken) == [DONE] * 3


@pytest.mark.parametrize(("holders", "status"), [(1, 429), (2, 503)])
@on_a_loop
async def test_a_long_wait_is_blamed_on_its_cause_and_never_runs(
    site, monkeypatch, holders, status
):
    monkeypatch.setattr(lanes, "WATCH_SECONDS", 0.001)
    held = [site.ask("/held", address=f"10.0.0.{n + 1}") for n in range(holders)]
    await until(lambda: len(site.started) == holders)
    with monkeypatch.context() as patch:
        patch.setattr(lanes, "WAIT_SECONDS", 0)
        browser = [(b"accept", b"text/html,*/*"), (b"accept-language", b"bg")]
        asked = [("/late", []), ("/api/v1/me", browser), ("/late", browser)]
        *problems, page = [await site.ask(path, headers=headers) for path, headers in asked]
    assert [(each, json.loads(body)["status"]) for each, body in problems] == [(status, status)] * 2
    assert (page[0], b'<html lang="bg">' in page[1]) == (status, True)
    assert json.loads(problems[0][1])["detail"].endswith("Try again in a moment.")
    assert json.loads(problems[1][1])["detail"] in page[1].decode()
    site.release.set()
    await asyncio.gather(*held, site.ask())
    assert "/late" not in site.started


@on_a_loop
async def test_someone_over_their_share_rests_only_while_others_are_about(site, monkeypatch):
    monkeypatch.setattr(lanes, "CROWD_SHARE", 1e-12)
    monkeypatch.setattr(lanes, "LONGEST_REST_SECONDS", 3600)
    usual = sys.getswitchinterval()
    await site.ask()
    alone = site.ask("/held")
    await until(lambda: "/held" in site.started)
    assert sys.getswitchinterval() < usual
    site.release.set()
    await alone
    assert sys.getswitchinterval() == pytest.approx(usual)
    await site.ask(address="10.0.0.2")
    resting = site.ask("/again")
    assert await site.ask(address="10.0.0.3") == DONE
    assert "/again" not in site.started
    assert not resting.done()


@pytest.mark.parametrize(("token", "rest"), [("ana", 1.0), (None, 0.5)])
@on_a_loop
async def test_a_person_pays_twice_what_an_address_does(site, monkeypatch, token, rest):
    clock = SimpleNamespace(monotonic=lambda: 100 + 0.1 * len(site.started))  # 0.1 s a request
    monkeypatch.setattr(lanes, "time", clock)
    monkeypatch.setattr(lanes, "SAVED_SECONDS", 0)
    await site.ask(token=token)
    due = max(lane.due for lane in site.bridge.lanes.by_key.values())
    assert due - clock.monotonic() == pytest.approx(rest)


@on_a_loop
async def test_a_first_request_is_charged_to_its_owner_unless_they_are_in_debt(site, monkeypatch):
    monkeypatch.setattr(lanes, "SHARE", 1e-12)
    monkeypatch.setattr(lanes, "CROWD_SHARE", 1e-12)
    monkeypatch.setattr(lanes, "LONGEST_REST_SECONDS", 3600)
    assert [await site.ask(token=each) for each in ("ana-1", "bobo", "ana-2")] == [DONE] * 3
    resting = site.ask("/again", token="ana-3")
    assert await site.ask(address="10.0.0.2") == DONE
    assert "/again" not in site.started
    assert not resting.done()


@on_a_loop
async def test_a_heavy_lane_lets_a_running_request_end_first(site, monkeypatch):
    monkeypatch.setattr(lanes, "HEAVY_SECONDS", -1)
    monkeypatch.setattr(lanes, "GIVE_WAY_SECONDS", 3600)
    held = site.ask("/held", address="10.0.0.2")
    await until(lambda: "/held" in site.started)
    heavy = site.ask()
    await until(lambda: len(site.bridge.lanes.by_key) == 2)
    assert [len(lane.waiting) for lane in site.bridge.lanes.by_key.values()] == [0, 1]
    site.release.set()
    assert await asyncio.gather(held, heavy) == [DONE] * 2


@on_a_loop
async def test_a_backlog_makes_a_lane_heavy_sooner(site, monkeypatch):
    monkeypatch.setattr(lanes, "HEAVY_SECONDS", 3600)
    monkeypatch.setattr(lanes, "HEAVY_WITH_BACKLOG_SECONDS", -1)
    monkeypatch.setattr(lanes, "GIVE_WAY_SECONDS", 3600)
    held = site.ask("/held", address="10.0.0.2")
    await until(lambda: "/held" in site.started)
    assert await site.ask() == DONE
    first, *backlog = [site.ask(path) for path in ("/", "/second", "/third")]
    assert await first == DONE
    assert await site.ask(address="10.0.0.3") == DONE
    assert "/second" not in site.started
    site.release.set()
    assert await asyncio.gather(held, *backlog) == [DONE] * 3


@on_a_loop
async def test_a_rest_ends(site, monkeypatch):
    monkeypatch.setattr(lanes, "CROWD_SHARE", 1e-12)
    monkeypatch.setattr(lanes, "LONGEST_REST_SECONDS", 0.01)
    await site.ask(address="10.0.0.2")
    assert await asyncio.gather(site.ask(), site.ask()) == [DONE] * 2


@on_a_loop
async def test_idle_lanes_are_forgotten(site):
    await site.ask(address="10.0.0.2")
    [lane] = site.bridge.lanes.by_key.values()
    lane.due, site.bridge.lanes.tidy_at = time.monotonic() - 3600, 0
    await site.ask()
    assert lane not in site.bridge.lanes.by_key.values()


@pytest.mark.parametrize("leaves", [False, True])
@on_a_loop
async def test_a_long_answer_holds_no_thread_for_a_slow_reader(site, monkeypatch, leaves):
    monkeypatch.setattr(wsgi, "PART_BYTES", 1)
    room = asyncio.Event()
    download = site.ask("/long", send=room.wait, is_gone=lambda: leaves and room.is_set())
    await until(lambda: len(site.read) == 2)
    assert await site.ask() == DONE  # in the same lane
    assert site.read == [0, 1]
    room.set()
    assert await download == (200, b"01" if leaves else b"01234")
    assert [name[:3] for name in site.closed] == ["web"]


@pytest.mark.django_db
def test_django_says_whom_it_found_by_a_token_or_a_session(ana, client, settings):
    settings.RATE_LIMITS = True
    assert PERSON not in client.get("/login").wsgi_request.META
    assert ana.get("/me").wsgi_request.META[PERSON] == ana.user.pk
    client.force_login(ana.user)
    assert client.get("/inbox").wsgi_request.META[PERSON] == ana.user.pk
