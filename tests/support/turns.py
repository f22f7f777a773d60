"""Real servers whose clocks run in seconds."""

import re
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise

from tests.support.server import TIMEOUT_SECONDS, Server, wait_for

METRICS_TOKEN = "a-token-for-reading-metrics-in-tests"
QUICK = {
    "KARIBA_MIN_TURN_SECONDS": "1",
    "KARIBA_SWEEP_SECONDS": "1",
    "KARIBA_EMAIL_DELAY_SECONDS": "0",
    "KARIBA_WEBHOOK_ALLOW_PRIVATE": "on",
}


def quick_server(folder, **env):
    return Server(folder, QUICK | env)


def web_alone(folder, **env):
    server = Server(folder, QUICK | env, role="web")
    migrated = server.command("migrate")
    assert migrated.returncode == 0, migrated.stderr
    return server


def begin(first, second, **settings):
    """A started match, in which `first` is to move."""
    match = first.create(first_seat=0, **settings)
    return second.join(match).raise_for_status().json()


def log_of(player, match):
    page = player.get(f"/matches/{match['id']}/events", limit=200).raise_for_status().json()
    assert page["next"] is None
    return page["results"]


def is_timeout(event):
    return bool(event.get("auto")) or event.get("reason") == "timed_out"


def timeouts(player, match):
    """Each must have waited for a deadline of its own, which a doubled one would not."""
    found = [pair for pair in pairwise(log_of(player, match)) if is_timeout(pair[1])]
    for before, event in found:
        assert moment(event["at"]) >= moment(before["deadline"]), (before, event)
    return [event for _, event in found]


def inbox(player, match):
    """How many notices of each type the player has about the match."""
    page = player.get("/me/notifications", limit=200).raise_for_status().json()
    assert page["next"] is None
    return Counter(each["type"] for each in page["results"] if each["match"] == match["id"])


def add_webhook(player, receiver):
    """Gives its secret."""
    return player.post("/me/webhooks", {"url": receiver.url}).raise_for_status().json()["secret"]


def moment(text):
    return datetime.fromisoformat(text)


def wait_until(when):
    """Waits for the wall clock, by which real servers judge deadlines."""
    seconds = max(0, (when - datetime.now(UTC)).total_seconds())
    wait_for(lambda: datetime.now(UTC) > when, seconds + TIMEOUT_SECONDS)


def metric(server, name):
    answer = server.http.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
    return float(
        re.search(rf"^kariba_{name} (.+)$", answer.raise_for_status().text, re.MULTILINE)[1]
    )


def wait_for_sweeps(server, count):
    """Waits for `count` more sweeps, and for all that is due to be sent. Needs `METRICS_TOKEN`."""
    seen = set()
    wait_for(lambda: seen.add(metric(server, "last_sweep_timestamp_seconds")) or len(seen) > count)
    wait_for(lambda: metric(server, "outbox_waiting") == 0)
