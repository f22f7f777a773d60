import json
import os
import re
import signal

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import Server, wait_for
from tests.support.streams import listen

TOKEN = "for-prometheus"


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    env = {"KARIBA_METRICS_TOKEN": TOKEN, "KARIBA_LOG_REQUESTS": "on"}
    with Server(tmp_path_factory.mktemp("watched"), env) as server:
        yield server


def measure(server, name, **labels):
    page = server.http.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    families = text_string_to_metric_families(page.raise_for_status().text)
    samples = (each for family in families for each in family.samples if each.name == name)
    return sum(each.value for each in samples if labels.items() <= each.labels.items())


def entries(server):
    return [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]


@pytest.mark.parametrize("path", ["/healthz", "/api/v1/me", "/nowhere", "/static/web/base.css"])
def test_every_answer_has_an_id_of_its_own(watched, path):
    first, second = (watched.http.get(path).headers for _ in range(2))
    assert first["X-Request-ID"] != second["X-Request-ID"]
    assert "kariba-route" not in first


@pytest.mark.parametrize("unfit", ["short", "two words here", "<b>bold</b>", "a" * 37])
def test_a_clients_id_is_kept_only_if_harmless(watched, unfit):
    def answered(sent):
        return watched.http.get("/healthz", headers={"X-Request-ID": sent}).headers["X-Request-ID"]

    assert answered("my-own-id-1") == "my-own-id-1"
    assert re.fullmatch("[0-9a-f]{32}", answered(unfit))


def test_what_django_logs_carries_the_id_and_no_key(watched):
    request_id = watched.http.post("/join/s3cret?ticket=s3cret").headers["X-Request-ID"]
    warning, line = (each for each in entries(watched) if each.get("request_id") == request_id)
    assert warning["logger"] == "django.security.csrf"
    assert (line["route"], line["status"]) == ("/join/<str:code>", 403)
    assert "s3cret" not in watched.log


def test_counts_add_up_over_processes_and_outlive_them_but_streams_do_not(watched):
    player, labels = watched.player(), {"route": "/api/v1/server", "status": "2xx"}
    match = player.create()
    for _ in range(20):
        watched.http.get("/api/v1/server", headers={"Connection": "close"})
    with listen(watched, f"/matches/{match['id']}/stream", player.headers):
        assert measure(watched, "kariba_open_streams") == 1
    wait_for(lambda: measure(watched, "kariba_open_streams") == 0)
    with listen(watched, f"/matches/{match['id']}/stream", player.headers):
        watched.http.get("/healthz", headers={"Connection": "close"})
        for child in (children := watched.children()):
            os.kill(child, signal.SIGKILL)
        wait_for(lambda: len(watched.children() - children) == len(children))
    wait_for(lambda: measure(watched, "kariba_open_streams") == 0)
    assert measure(watched, "kariba_request_seconds_count", **labels) == 20
    assert player.headers["Authorization"].split()[1] not in watched.log
