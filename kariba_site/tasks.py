"""The site's Celery tasks: exports, erasure, new names, pruning, and steps of the system clock."""

import time

from celery import shared_task

from accounts.lib.background import nudge
from games.tasks import think
from kariba_site.ops import clock_corrections, pruning
from kariba_site.users import erasure, export_jobs, profile

EXPORT_SECONDS = 2  # of one task, for which a worker that is told to stop waits


@shared_task(name=export_jobs.TASK)
def make_exports() -> None:
    """Works on exports at low priority. Before each part, bots and analyses have their turn."""
    stop_at = time.monotonic() + EXPORT_SECONDS
    while export_jobs.is_any_waiting():
        think()
        export_jobs.take_turn()
        if time.monotonic() >= stop_at:
            nudge(export_jobs.TASK)
            return


@shared_task(name=erasure.TASK)  # not among the clocks, which a long one would hold up
def finish_erasures() -> None:
    if erasure.sweep():
        nudge(erasure.TASK)


@shared_task(name=profile.TASK)
def show_new_looks() -> None:
    """Marks the matches of players with a new name or animal as changed, for clients to fetch."""
    if profile.sweep():
        nudge(profile.TASK)


@shared_task(name="clocks.steps")
def follow_clock_steps() -> None:
    clock_corrections.follow_steps()


@shared_task(name="deliveries.prune")
def prune() -> None:
    if pruning.prune():
        nudge("deliveries.prune")
