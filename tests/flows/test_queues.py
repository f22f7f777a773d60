"""While no worker runs, messages do not pile up, and a worker that returns sweeps at once."""

import pytest
import redis

from kariba_site.celery import QUEUES
from kariba_site.server.redis_broker import LONGEST_QUEUE
from tests.support.turns import web_alone

# What beat and the nudges send, through the code that they share, but with no pauses.
SEND = """
from accounts.lib import background
from kariba_site.celery import SWEEPS
assert background.send(SWEEPS * 100)
"""


@pytest.mark.parametrize("broker", ["redis", "folder"])
def test_the_queues_stay_small_while_the_workers_are_stopped(tmp_path, request, broker):
    env = {"REDIS_URL": request.getfixturevalue("own_redis").url} if broker == "redis" else {}
    with web_alone(tmp_path, **env) as server:
        sent = server.command("shell", "--no-imports", "--command", SEND)
        assert sent.returncode == 0, sent.stderr
        if env:
            with redis.Redis.from_url(env["REDIS_URL"]) as client:
                lengths = [client.llen(f"kariba:{queue}") for queue in QUEUES]
        else:
            lengths = [len([*server.data_dir.glob(f"queue/{queue}/*.json")]) for queue in QUEUES]
        assert all(0 < length <= LONGEST_QUEUE for length in lengths), lengths
        with server.part("worker"):  # with no beat, so only what waited can start a sweep
            server.wait_until_ready()
