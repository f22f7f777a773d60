"""Moderation's Celery tasks: sanctions, notices of work, clear-ups, and counting activity."""

import threading

from celery import shared_task

from accounts.lib.background import nudge
from kariba_site.moderation import activity, sanctions, work_notices
from kariba_site.moderation.cleanups import steps

_sweeping_sanctions = threading.Lock()


@shared_task(name=sanctions.TASK)
def sweep_sanctions() -> None:
    """Sweeps on one thread at a time, so that a long job leaves the other to the clocks."""
    if _sweeping_sanctions.acquire(blocking=False):
        try:
            sanctions.sweep()
        finally:
            _sweeping_sanctions.release()


@shared_task(name=steps.TASK)  # not among the clocks, which a long clear-up would hold up
def sweep_moderation() -> None:
    work_notices.sweep()
    if steps.sweep():
        nudge(steps.TASK)


@shared_task(name=activity.TASK)
def count_activity() -> None:
    activity.count()
