"""Celery's doorway to erasure."""

from celery import shared_task

from kariba_site import erasure


@shared_task(name="deliveries.erasures")  # not among the clocks, which a long one would hold up
def finish_erasures() -> None:
    erasure.sweep()
