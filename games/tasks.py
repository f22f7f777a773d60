"""Celery's doorways to the clocks."""

from celery import shared_task

from accounts.background import nudge
from games.services import sweep as service


@shared_task(name="clocks.sweep")
def sweep() -> None:
    if service.sweep():
        nudge("clocks.sweep")
