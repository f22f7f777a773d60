"""Web, workers and beat, each started alone, on PostgreSQL and Redis."""

import threading

import psycopg
import pytest

from games.notifications.models import Delivery, Notification
from tests.support.receiver import Receiver
from tests.support.server import TIMEOUT_SECONDS, wait_for
from tests.support.turns import add_webhook, begin, inbox, timeouts, web_alone

WAITING_TO_NOTIFY = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = %s::regclass"


@pytest.fixture
def site(tmp_path, postgres_url, own_redis):
    """It lacks only workers."""
    with (
        web_alone(tmp_path, DATABASE_URL=postgres_url, REDIS_URL=own_redis.url) as server,
        server.part("beat"),
    ):
        yield server


@pytest.fixture
def database(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        yield connection


def test_two_workers_double_no_timeout_and_no_notice(site):
    ana, bobo = site.player(), site.player()
    with Receiver() as receiver, site.part("worker") as one, site.part("worker") as other:
        secret = add_webhook(bobo, receiver)
        played_on = [begin(ana, bobo, turn_seconds=1) for _ in range(10)]
        wait_for(lambda: not ana.get("/matches", status="active").json()["results"])
        wait_for(lambda: len(ended(receiver, secret)) >= len(played_on))
        assert (one.stop(), other.stop()) == (0, 0)

    for match in played_on:
        assert [event["seat"] for event in timeouts(ana, match)] == [0, 1, 0, 1, 0]
        assert (inbox(ana, match)["timed_out"], inbox(bobo, match)["match_finished"]) == (1, 1)
    assert sorted(ended(receiver, secret)) == sorted(match["id"] for match in played_on)
    ids = [request.headers["webhook-id"] for request in receiver.requests]
    assert len(ids) == len(set(ids))
    assert "Traceback" not in one.log + other.log
    assert site.command("verify").returncode == 0


def ended(receiver, secret):
    bodies = [request.verified(secret) for request in list(receiver.requests)]
    return [body["data"]["match"] for body in bodies if body["type"] == "match_finished"]


def test_a_worker_killed_halfway_through_a_timeout_leaves_it_to_happen_once(site, database):
    ana, bobo = site.player(), site.player()
    match = begin(ana, bobo, turn_seconds=1, on_timeout="forfeit")
    outbox = Notification._meta.db_table

    with database.transaction():  # the worker stops here, with its events written
        database.execute(f"LOCK TABLE {outbox} IN SHARE MODE")
        with site.part("worker", "--queues", "clocks") as worker:
            wait_for(lambda: database.execute(WAITING_TO_NOTIFY, [outbox]).fetchone())
            worker.kill()
    assert timeouts(ana, match) == []

    with site.part("worker"):
        wait_for(lambda: ana.view(match)["status"] == "finished")
    assert len(timeouts(ana, match)) == 1
    assert (inbox(ana, match)["timed_out"], inbox(bobo, match)["match_finished"]) == (1, 1)
    assert site.command("verify").returncode == 0


def test_a_webhook_whose_worker_was_killed_goes_again_under_the_same_id(site, database):
    ana, bobo, killed = site.player(), site.player(), threading.Event()
    with Receiver(lambda _: killed.wait(TIMEOUT_SECONDS)) as receiver:
        secret = add_webhook(ana, receiver)
        begin(ana, bobo)
        with site.part("worker", "--queues", "deliveries") as worker:
            receiver.wait_for(1)
            worker.kill()
        killed.set()

        table = Delivery._meta.db_table  # let the dead worker's lease run out now
        database.execute(f"UPDATE {table} SET due_at = now() WHERE due_at > now()")
        with site.part("worker", "--queues", "deliveries"):
            first, second = receiver.wait_for(2)

    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert second.verified(secret)["type"] == "your_turn"
