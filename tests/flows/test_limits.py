"""Two web servers on one database, with no Redis."""

from functools import partial

import pytest

from accounts.ratelimit.limits import BATCH, LIMITS
from tests.support.server import Server, race


@pytest.fixture
def pair(tmp_path, database_url):
    env = {
        "DATABASE_URL": database_url,
        "KARIBA_RATE_LIMITS": "on",
        "KARIBA_WEB_PROCESSES": "1",
        "KARIBA_DATA_DIR": str(tmp_path / "data"),
    }
    (tmp_path / "second").mkdir()
    with Server(tmp_path, env) as first, Server(tmp_path / "second", env, role="web") as second:
        yield first, second


def guess(server, number):
    wrong = {"username": "ana", "password": "not the password"}
    forged = {"X-Forwarded-For": f"192.0.2.{number}"}
    return server.http.post("/api/v1/auth/login", json=wrong, headers=forged).status_code


def test_processes_share_their_limits_and_a_restart_keeps_them(pair):
    answers = race([partial(guess, pair[number % 2], number) for number in range(30)])
    assert sorted(answers) == [401] * 10 + [429] * 20

    pair[1].kill()
    assert guess(pair[1].start(), 0) == 429


def test_the_overall_limit_is_for_all_processes_together(pair):
    most, served = LIMITS["anonymous_requests"].most, 0
    while (answer := pair[served % 2].http.get("/api/v1/me")).status_code == 401:
        served += 1
        assert served <= most + 2 * BATCH
    assert served >= most
    assert answer.status_code == 429
    assert 1 <= int(answer.headers["Retry-After"]) <= 60
