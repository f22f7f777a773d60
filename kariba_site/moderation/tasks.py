"""Moderation's Celery tasks: sanctions, notices of work, clear-ups, and counting activity."""

from celery import shared_task

from accounts.lib.background import nudge
from kariba_site.moderation import activity, sanctions, work_notices
from kariba_site.moderation.cleanups import steps


@shared_task(name=sanctions.TASK)
def sweep_sanctions() -> None:
    if sanctions.sweep():
        nudge(sanctions.TASK)


@shared_task(name=steps.TASK)  # not among the clocks, which a long clear-up would hold up
def sweep_moderation() -> None:
    work_notices.sweep()
    if steps.sweep():
        nudge(steps.TASK)


@shared_task(name=activity.TASK)
def count_activity() -> None:
    activity.count()
