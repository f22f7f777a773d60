"""Celery's doorway to erasure and pruning."""

from celery import shared_task

from accounts.lib.background import nudge
from kariba_site.ops import pruning
from kariba_site.users import erasure


@shared_task(name="deliveries.erasures")  # not among the clocks, which a long one would hold up
def finish_erasures() -> None:
    erasure.sweep()


@shared_task(name="deliveries.prune")
def prune() -> None:
    if pruning.prune():
        nudge("deliveries.prune")
