"""One form, sent to two server processes at the same moment."""

import re
from contextlib import ExitStack
from functools import partial

import httpx
import pytest

from tests.support.oauth import hidden_fields
from tests.support.second_factor import App
from tests.support.server import PASSWORD, TIMEOUT_SECONDS, Server, race
from tests.support.turns import web_alone
from tests.support.visits import browser_for


@pytest.fixture
def servers(tmp_path, database_url):
    first = web_alone(tmp_path, DATABASE_URL=database_url, KARIBA_WEB_PROCESSES="1")
    second = Server(tmp_path, first.env, role="web")
    second.log_path = tmp_path / "second.log"
    with ExitStack() as running:
        yield [running.enter_context(each) for each in (first, second)]


def send_at_once(servers, browser, path, **typed):
    main = browser.get(path).text.partition("<main")[2]
    options = {"cookies": dict(browser.cookies), "timeout": TIMEOUT_SECONDS, "trust_env": False}
    send = partial(httpx.post, data=hidden_fields(main) | typed, **options)
    return race([partial(send, f"{server.url}{path}") for server in servers * 2])


def test_racing_sends_act_once_and_all_get_the_same_answer(servers):
    player = servers[0].player()
    app = App(player.post("/me/mfa", {"password": PASSWORD}).json()["secret"])
    code = player.post("/me/mfa/confirm", {"code": app.code()}).json()["recovery_codes"][0]
    with browser_for(servers[0]) as browser:
        details = {"username": player.username, "password": PASSWORD, "code": code}
        answers = send_at_once(servers, browser, "/login", **details)
        assert [answer.status_code for answer in answers] == [302] * 4
        assert len({answer.cookies["sessionid"] for answer in answers}) == 1
        browser.cookies.update(answers[-1].cookies)

        for _ in range(3):
            answers = send_at_once(servers, browser, "/settings/tokens", name="bot", scopes="read")
            assert len({answer.text for answer in answers}) == 1
            assert re.search("data-shown-once", answers[0].text)
    names = [token["name"] for token in player.get("/me/tokens").json()["results"]]
    assert names.count("bot") == 3
