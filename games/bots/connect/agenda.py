"""The matches that need a look, shared between threads."""

import random
import threading
import time

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 15


def pause_after(failures: int, retry_after: float | None = None) -> float:
    """Gives the seconds to wait: twice as many each time, and never fewer than the server asks."""
    doubled = min(FIRST_PAUSE_SECONDS * 2.0 ** min(failures - 1, 10), LONGEST_PAUSE_SECONDS)
    return max(retry_after or 0, random.uniform(doubled / 2, doubled))  # noqa: S311


class Agenda:
    """A queue of match ids. It holds each once, and hands each to one thread at a time."""

    def __init__(self) -> None:
        self._due: dict[str, float] = {}  # when each may be taken, in the order of arrival
        self._taken: set[str] = set()
        self._failures: dict[str, int] = {}
        self._changed = threading.Condition()

    def add(self, match_id: str) -> None:
        """Queues a match. One that was put off keeps its time."""
        with self._changed:
            self._due.setdefault(match_id, 0)
            self._changed.notify_all()

    def take(self, timeout: float) -> str | None:
        """Gives the first match that is due, or None if none is in `timeout` seconds."""
        give_up_at = time.monotonic() + timeout
        with self._changed:
            while True:
                now = time.monotonic()
                free = {each: due for each, due in self._due.items() if each not in self._taken}
                if found := next((each for each, due in free.items() if due <= now), None):
                    del self._due[found]
                    self._taken.add(found)
                    return found
                if now >= give_up_at:
                    return None
                self._changed.wait(min([give_up_at, *free.values()]) - now)

    def done(self, match_id: str) -> None:
        with self._changed:
            self._taken.remove(match_id)
            self._failures.pop(match_id, None)
            self._changed.notify_all()

    def put_off(self, match_id: str, retry_after: float | None) -> None:
        """Gives back a match that failed, so that the others go first."""
        with self._changed:
            self._taken.remove(match_id)
            failures = self._failures[match_id] = self._failures.get(match_id, 0) + 1
            self._due[match_id] = time.monotonic() + pause_after(failures, retry_after)
            self._changed.notify_all()
