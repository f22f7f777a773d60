"""Counts of requests and open streams, shared by all the web processes of one command.

They live in memory that is mapped before the fork. Each process writes only its own part, from its
event loop, so nothing is locked; one that is restarted counts on. Prometheus's own way, with mapped
files, would kill a process when the disk is full.
"""

import mmap
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

from django.conf import settings
from django.urls import URLPattern, URLResolver, get_resolver

OTHER = "other"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", OTHER)
STATUSES = ("2xx", "3xx", "4xx", "5xx")
BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, float("inf"))
WIDTH = len(BOUNDS) + 1  # a count for each bound, then the sum

Labels = tuple[str, str, str]  # route, method, status


class RequestStats:
    def __init__(self, routes: Iterable[str], processes: int) -> None:
        self.routes = {OTHER, *routes}
        labels = product(sorted(self.routes), METHODS, STATUSES)
        self.rows = {each: 1 + number * WIDTH for number, each in enumerate(labels)}
        size = 1 + len(self.rows) * WIDTH  # the open streams, then the rows
        cells = memoryview(mmap.mmap(-1, 8 * size * processes)).cast("d")
        self.parts = [cells[number * size : (number + 1) * size] for number in range(processes)]
        self.own = self.parts[0]

    def claim(self, part: int) -> None:
        self.own = self.parts[part]
        self.own[0] = 0  # its streams ended with the process that had this part before

    def count_streams(self, change: int) -> None:
        self.own[0] += change

    def count_answer(self, route: str, method: str, status: int, seconds: float) -> None:
        route = route if route in self.routes else OTHER
        row = self.rows[route, method if method in METHODS else OTHER, STATUSES[status // 100 - 2]]
        self.own[row + bisect_left(BOUNDS, seconds)] += 1
        self.own[row + WIDTH - 1] += seconds

    def open_streams(self) -> float:
        return sum(part[0] for part in self.parts)

    def answers(self) -> Iterator[tuple[Labels, list[float], float]]:
        """For each kind of answer that was given: the count in each bucket, and the seconds."""
        for labels, row in self.rows.items():
            if used := [part[row : row + WIDTH] for part in self.parts if part[row + WIDTH - 1]]:
                *counts, seconds = map(sum, zip(*used, strict=True))
                yield labels, list(counts), seconds


@cache
def shared() -> RequestStats:
    return RequestStats(routes(get_resolver().url_patterns), settings.WEB_PROCESSES)


def start(process: int) -> None:
    """Gives a web process that has just started its own part of the counts."""
    if settings.METRICS_TOKEN:
        shared().claim(process)


def routes(patterns: Iterable[URLPattern | URLResolver], prefix: str = "/") -> Iterator[str]:
    for each in patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]
