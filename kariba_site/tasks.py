"""The site's Celery tasks: erasure, pruning, and following steps of the system clock."""

from celery import shared_task

from accounts.lib.background import nudge
from kariba_site.ops import clock_corrections, pruning
from kariba_site.users import erasure


@shared_task(name="deliveries.erasures")  # not among the clocks, which a long one would hold up
def finish_erasures() -> None:
    erasure.sweep()


@shared_task(name="clocks.steps")
def follow_clock_steps() -> None:
    clock_corrections.follow_steps()


@shared_task(name="deliveries.prune")
def prune() -> None:
    if pruning.prune():
        nudge("deliveries.prune")
