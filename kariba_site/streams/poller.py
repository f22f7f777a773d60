"""The one thread in a process that reads the database for its streams."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

from django import db

from kariba_site.streams.feed import Feed
from kariba_site.streams.stream import Stream

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.05
RETRY_SECONDS = 1.0


class Poller:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[Feed], None]] = SimpleQueue()
        self.wakeup = threading.Event()
        self.thread: threading.Thread | None = None
        self.failing = False
        self.idle = True

    def add(self, stream: Stream) -> None:
        self.jobs.put(lambda feed: feed.add(stream))
        self.wakeup.set()
        if self.thread is None:  # not sooner: a thread would not outlive the fork
            self.thread = threading.Thread(target=self._run, name="streams", daemon=True)
            self.thread.start()

    def remove(self, stream: Stream) -> None:
        self.jobs.put(lambda feed: feed.remove(stream))
        self.wakeup.set()

    def _run(self) -> None:
        while True:
            first_job = self.jobs.get()  # with no stream open, it sleeps here
            self.idle = False
            feed = Feed()
            first_job(feed)
            while not feed.is_empty():
                self._step(feed)
                self._pause()
                while not self.jobs.empty():
                    self.jobs.get()(feed)
            _close_connection()
            self.idle = True

    def _pause(self) -> None:
        if self.failing:
            time.sleep(RETRY_SECONDS)
        else:
            self.wakeup.wait(POLL_SECONDS)
            self.wakeup.clear()

    def _step(self, feed: Feed) -> None:
        try:
            feed.step()
        except Exception as error:
            if not self.failing:
                unforeseen = not isinstance(error, db.Error)
                logger.error("Streams are held up: %s", error, exc_info=unforeseen)
            self.failing = True
            _close_connection()
        else:
            self.failing = False


def _close_connection() -> None:
    with contextlib.suppress(db.Error):
        db.connection.close()
