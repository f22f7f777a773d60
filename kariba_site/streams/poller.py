"""The one thread in a process that reads the database for its streams."""

import contextlib
import logging
import threading
import time
from queue import SimpleQueue

from django.db import Error as DatabaseFault
from django.db import connection

from kariba_site.streams.feed import Feed
from kariba_site.streams.stream import Stream

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.05
RETRY_SECONDS = 1.0


class Poller:
    def __init__(self) -> None:
        self.door: SimpleQueue[tuple[Stream, bool]] = SimpleQueue()
        self.knock = threading.Event()
        self.thread: threading.Thread | None = None
        self.failing = False
        self.resting = True

    def add(self, stream: Stream) -> None:
        self.door.put((stream, True))
        self.knock.set()
        if self.thread is None:  # not sooner: a thread would not outlive the fork
            self.thread = threading.Thread(target=self._run, name="streams", daemon=True)
            self.thread.start()

    def remove(self, stream: Stream) -> None:
        self.door.put((stream, False))
        self.knock.set()

    def _run(self) -> None:
        while True:
            first = self.door.get()  # with no stream open, it sleeps here
            self.resting = False
            feed = Feed()
            _let_through(feed, *first)
            while not feed.is_empty():
                self._step(feed)
                self._pause()
                while not self.door.empty():
                    _let_through(feed, *self.door.get())
            _hang_up()
            self.resting = True

    def _pause(self) -> None:
        if self.failing:
            time.sleep(RETRY_SECONDS)
        else:
            self.knock.wait(POLL_SECONDS)
            self.knock.clear()

    def _step(self, feed: Feed) -> None:
        try:
            feed.step()
        except Exception as error:
            if not self.failing:
                unforeseen = not isinstance(error, DatabaseFault)
                logger.error("Streams are held up: %s", error, exc_info=unforeseen)
            self.failing = True
            _hang_up()
        else:
            self.failing = False


def _let_through(feed: Feed, stream: Stream, arriving: bool) -> None:
    if arriving:
        feed.add(stream)
    else:
        feed.remove(stream)


def _hang_up() -> None:
    with contextlib.suppress(DatabaseFault):
        connection.close()
