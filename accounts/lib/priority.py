"""Letting other threads go first. Only on Linux has a thread a priority of its own."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

NICENESS = 10  # a tenth of a core that another thread wants too

_is_low = ContextVar("is_low", default=False)


@contextmanager
def low_if(condition: bool) -> Iterator[None]:
    """Sets the priority of the jobs that this block gives to `run`."""
    before = _is_low.set(condition)
    try:
        yield
    finally:
        _is_low.reset(before)


def run(job: Callable[[], T]) -> T:
    """Runs a job that lets go of Python and holds no lock, so that nothing else waits for it."""
    if not _is_low.get():
        return job()
    with ThreadPoolExecutor(1, "low", _lower) as thread:  # a priority cannot be raised again
        return thread.submit(job).result()


def _lower() -> None:
    if sys.platform == "linux":
        with suppress(OSError):  # a sandbox may forbid it
            os.nice(NICENESS)
