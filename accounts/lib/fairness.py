"""Sharing a queue out by person, so that nobody waits behind another's backlog."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count
from typing import Any, TypeVar

from django.db.models import QuerySet

from accounts.lib import background

T = TypeVar("T")

REMEMBERED = 10_000  # people; one who is forgotten counts as new
SHARE_SECONDS = 0.1  # of one long job, before the next has its turn


def heads(queue: QuerySet[Any, Any], size: int, first: list[Any] | None = None) -> list[Any]:
    """Reads the first `size` rows of a queue, and goes on past their people until it has as many.

    The rows are named tuples with a `person`, which is not null. It takes one query unless a few
    people have a long backlog. A caller that has read the `first` rows passes them.
    """
    rows = page = first or list(queue[:size])
    while len(page) == size and len(people := {row.person for row in rows}) < size / 2:
        page = list(queue.exclude(person__in=people)[:size])
        rows = rows + page
    return rows


def interleave(find: Callable[[], Iterable[T]], steps_of: Callable[[T], Iterator[None]]) -> None:
    """Does each long job that `find` gives once, a little at a time. New jobs join in at once.

    `steps_of` yields wherever a job can wait, so with no transaction open. A worker that is
    stopping leaves the jobs unfinished, and they must be found again.
    """
    seen: set[T] = set()
    jobs: list[Iterator[None]] = []
    while not background.stopping.is_set():
        new = [each for each in find() if each not in seen]
        seen.update(new)
        if not (jobs := [*map(steps_of, new), *jobs]):
            return
        jobs = [steps for steps in jobs if _outlasts_its_share(steps)]


def _outlasts_its_share(steps: Iterator[None]) -> bool:
    stop_at = time.monotonic() + SHARE_SECONDS
    return any(time.monotonic() >= stop_at for _ in steps)


class Turns:
    """Remembers whom one of this process's queues has served. One thread uses it at a time."""

    def __init__(self) -> None:
        self._served: dict[Hashable, int] = {}
        self._numbers = count(1)

    def last(self, person: Hashable) -> int:
        """A number that is higher the later they were served."""
        return self._served.get(person, 0)

    def note(self, person: Hashable) -> None:
        self._served.pop(person, None)
        self._served[person] = next(self._numbers)
        if len(self._served) > REMEMBERED:
            del self._served[next(iter(self._served))]

    def order(self, jobs: Iterable[T], person_of: Callable[[T], Hashable]) -> list[T]:
        """Puts everyone's first job before anyone's second, and the least lately served first."""
        seen = Counter[Hashable]()

        def place(job: T) -> tuple[int, int]:
            person = person_of(job)
            seen[person] += 1
            return seen[person], self.last(person)

        return sorted(jobs, key=place)
