"""Celery's workers and the beat that wakes them, as roles for the supervisor."""

import itertools
import logging
import os
import signal
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from celery import signals
from celery.worker import WorkController
from celery.worker.consumer import Consumer
from django.conf import settings
from django.db import close_old_connections

from accounts.lib import background
from kariba_site.celery import QUEUES, app
from kariba_site.db import timeouts
from kariba_site.server.supervisor import Role

logger = logging.getLogger(__name__)


def roles(queues: Iterable[str] = QUEUES) -> list[Role]:
    app.loader.import_default_modules()
    return [Role(f"worker-{queue}", partial(_work, queue)) for queue in queues]


def beat_role() -> Role:
    return Role("beat", _beat)


def _beat() -> None:
    """Sends every task of the schedule at the start, and then at its interval.

    It counts its own pauses. Celery's beat reads the wall clock, and after a step back it sends
    nothing until the clock has caught up.
    """
    schedule = app.conf.beat_schedule.values()
    every = {e["task"]: max(1, round(e["schedule"] / settings.SWEEP_SECONDS)) for e in schedule}
    for tick in itertools.count():
        background.send([task for task, ticks in every.items() if tick % ticks == 0])
        time.sleep(settings.SWEEP_SECONDS)


def _work(queue: str) -> None:
    if queue == "thinking":
        os.nice(10)  # requests and clocks get the cores first
    timeouts.limit_to(timeouts.WORKER_SECONDS)
    from games.store import clock_steps  # noqa: PLC0415 - it needs Django set up

    clock_steps.watch.start()
    signals.task_prerun.connect(_drop_broken_connections)
    worker = WorkController(
        app=app,
        queues=[queue],
        pool_cls="threads",
        concurrency=QUEUES[queue],
        consumer_cls=_Consumer,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    signal.signal(signal.SIGTERM, lambda *_: _finish(worker))
    worker.start()


def _drop_broken_connections(**_details: Any) -> None:
    close_old_connections()


def _finish(worker: Any) -> None:
    """Let running tasks end. Celery's own shutdown would also wait for the broker."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    background.stopping.set()
    worker.pool.stop()
    os._exit(0)


class _Consumer(Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Try each second for ever. Celery would back off to half a minute."""
        return conn.ensure_connection(_report, interval_start=0, interval_step=1, interval_max=1)

    def on_connection_error_after_connected(self, exc: Exception) -> None:
        logger.warning("The broker is lost: %s", exc)


def _report(error: Exception, pause: float) -> None:
    if not pause:  # the first try
        logger.warning("Waiting for the broker of REDIS_URL: %s", error)
