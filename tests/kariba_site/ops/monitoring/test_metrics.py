from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from games.models import Match
from games.notifications.models import Notification
from kariba_site.moderation import site_tools
from kariba_site.ops.monitoring.request_stats import RequestStats
from tests.support.api import start


@pytest.fixture
def scrape(client, settings, db):
    settings.METRICS_TOKEN = "for-prometheus"

    def scrape():
        page = client.get("/metrics", headers={"Authorization": "Bearer for-prometheus"})
        lines = (line.rpartition(" ") for line in page.text.splitlines() if line[0] != "#")
        return {name: float(value) for name, _, value in lines}

    return scrape


def test_there_are_no_metrics_without_the_setting(client, db):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


@pytest.mark.parametrize(
    "sent", ["", "Bearer ", "Bearer wrong", "Bearer é", "Basic for-prometheus"]
)
def test_metrics_need_the_token(client, scrape, sent):
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 401


def test_late_work_shows(scrape, ana, bobo):
    start(ana, bobo)
    assert scrape()["kariba_overdue_turns"] == 0
    for kind in (Match, Notification):
        assert kind.objects.update(due_at=timezone.now() - timedelta(hours=1))
    found = scrape()
    assert found["kariba_overdue_turns"] == 1
    assert 3600 <= found["kariba_outbox_age_seconds"] < 3700


def test_metrics_say_when_the_database_is_down(scrape, monkeypatch):
    def fail():
        raise OperationalError

    assert scrape()["kariba_database_up"] == 1
    monkeypatch.setattr(site_tools, "health", fail)
    found = scrape()
    assert found["kariba_database_up"] == 0
    assert "kariba_overdue_turns" not in found


def test_unknown_routes_and_methods_share_one_label():
    stats = RequestStats(["/known"], processes=2)
    stats.count_answer("/a", "BREW", 404, 0.005)
    stats.claim(1)
    stats.count_answer("/b", "PURGE", 405, 20)
    assert list(stats.answers()) == [(("other", "other", "4xx"), [1, *[0] * 10, 1], 20.005)]
