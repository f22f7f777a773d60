"""Races that deadlock on PostgreSQL unless everyone takes locks in the same order."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from games.clocks import heartbeat
from games.models import Heartbeat
from games.notifications import reminders
from games.services import rulings
from games.store import clock_steps, log
from tests.support.api import ok, start

WAITING = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = %s"


def give_time(bobo, match):
    ok(bobo.post(f"/matches/{match['id']}/more-time", {}))


def extend(bobo, match):
    with log.locked(match["id"]) as table:
        rulings.extend(table, 3600)


def in_thread(work, *arguments):
    try:
        work(*arguments)
    finally:
        connection.close()


def someone_waits_for_a_lock():
    if connection.vendor != "postgresql":  # its one writer at a time leaves no race to force
        return True
    with connection.cursor() as cursor:
        cursor.execute(WAITING, [connection.settings_dict["NAME"]])
        return cursor.fetchone()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("move_deadline", [give_time, extend])
def test_a_new_name_and_zone_while_the_deadline_moves(ana, bobo, monkeypatch, move_deadline):
    match = start(ana, bobo)
    renamed, go_on, reschedule = threading.Event(), threading.Event(), reminders.reschedule

    def once_the_other_waits(user):
        renamed.set()
        assert go_on.wait(30)
        reschedule(user)

    monkeypatch.setattr(reminders, "reschedule", once_the_other_waits)
    changes = {"username": "anna", "time_zone": "Asia/Tokyo"}
    with ThreadPoolExecutor(2) as pool:
        change = pool.submit(in_thread, lambda: ok(ana.patch("/me", changes)))
        assert renamed.wait(30)
        gift = pool.submit(in_thread, move_deadline, bobo, match)
        while not (someone_waits_for_a_lock() or gift.done()):
            go_on.wait(0.01)
        go_on.set()
        change.result(), gift.result()
    view = ana.view(match)
    assert (view["seats"][0]["username"], view["deadline"] > match["deadline"]) == ("anna", True)
    assert ana.user.notifications.filter(type=reminders.TYPE, at=None).count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_beat_while_another_worker_makes_the_sweeps_first(monkeypatch):
    heartbeat.beat("web")
    locked, go_on, locked_now = threading.Event(), threading.Event(), clock_steps.locked_now

    def once_the_other_waits():
        now = locked_now()
        locked.set()
        assert go_on.wait(30)
        return now

    def begin_sweeping():
        Heartbeat.objects.get_or_create(part="sweep", defaults={"at": timezone.now()})
        heartbeat.beat("sweep")

    monkeypatch.setattr(clock_steps, "locked_now", once_the_other_waits)
    with ThreadPoolExecutor(2) as pool:
        one = pool.submit(in_thread, heartbeat.beat, "sweep")
        assert locked.wait(30)
        other = pool.submit(in_thread, begin_sweeping)
        while not (someone_waits_for_a_lock() or other.done()):
            go_on.wait(0.01)
        go_on.set()
        one.result(), other.result()
    assert not heartbeat.sweep_is_late()
