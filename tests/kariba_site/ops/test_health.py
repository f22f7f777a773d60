from datetime import timedelta

import pytest
from django.utils import timezone

from games.clocks import heartbeat


def test_it_is_not_ready_before_the_first_sweep(db, client):
    answer = client.get("/readyz")
    assert (answer.status_code, answer.json()["cause"]) == (503, "sweep")


@pytest.mark.parametrize(("seconds", "status"), [(15, 200), (25, 503)])
def test_it_is_ready_while_the_last_sweep_is_recent(db, client, time_machine, seconds, status):
    heartbeat.beat("sweep")
    time_machine.move_to(timezone.now() + timedelta(seconds=seconds))
    assert client.get("/readyz").status_code == status


def test_only_probes_may_come_under_another_host_name(db, client):
    heartbeat.beat("sweep")
    statuses = {
        path: client.get(path, headers={"host": "web:8000"}).status_code
        for path in ("/healthz", "/readyz/", "/api/v1/server", "/")
    }
    assert statuses == {"/healthz": 200, "/readyz/": 200, "/api/v1/server": 400, "/": 400}
