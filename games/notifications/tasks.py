"""The Celery task that sends due notifications and account mail."""

from celery import shared_task

from accounts.lib.background import nudge
from games.notifications.outbox import TASK


@shared_task(name=TASK)
def sweep() -> None:
    # Only the worker of this queue needs the transports in its memory.
    from games.notifications import sweep as service  # noqa: PLC0415

    if service.sweep():
        nudge(TASK)
