"""Hurrying the workers. A nudge may be lost: the next sweep does the same work."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable
from functools import wraps

from celery import current_app
from django.conf import settings
from django.db import transaction

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5  # nudges within it become one, so a busy server sends few messages
PAUSE_AFTER_FAILURE_SECONDS = 5
EXPIRY_SECONDS = 60

stopping = threading.Event()  # set when this worker must finish what it has begun, and end


def nudge(task: str) -> None:
    """Has `task` run soon after this transaction commits. It never fails and never waits."""
    if settings.NUDGES:
        transaction.on_commit(lambda: _sender.add(task))


def send(tasks: Iterable[str]) -> bool:
    """Says whether the broker took them. It may wait for seconds, so requests use `nudge`."""
    try:
        for task in tasks:
            current_app.send_task(task, retry=False, ignore_result=True, expires=EXPIRY_SECONDS)
    except Exception as error:
        logger.warning("The broker took no message: %s", error)
        return False
    return True


def on_one_thread(sweep: Callable[[], bool]) -> Callable[[], bool]:
    """Keeps a sweep to one of a worker's threads, which leaves the others to other jobs.

    A sweep says whether work may be left. If it was asked for again while it ran, there may.
    """
    running, asked = threading.Lock(), threading.Event()

    @wraps(sweep)
    def alone() -> bool:
        asked.set()
        if not running.acquire(blocking=False):
            return False
        try:
            asked.clear()
            more = sweep()
        finally:
            running.release()
        return more or asked.is_set()

    return alone


class _Sender:
    """Talks to the broker on a thread of its own, so that a dead broker stalls no request."""

    def __init__(self) -> None:
        self.reset()
        os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self.wanted: set[str] = set()
        self.changed = threading.Condition()
        self.thread: threading.Thread | None = None

    def add(self, task: str) -> None:
        if task in self.wanted:  # so it has yet to be sent
            return
        with self.changed:
            self.wanted.add(task)
            if self.thread is None:
                self.thread = threading.Thread(target=self.run, name="nudges", daemon=True)
                self.thread.start()
            self.changed.notify()

    def run(self) -> None:
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.wanted)
                tasks, self.wanted = self.wanted, set()
            time.sleep(PAUSE_SECONDS if send(tasks) else PAUSE_AFTER_FAILURE_SECONDS)


_sender = _Sender()
