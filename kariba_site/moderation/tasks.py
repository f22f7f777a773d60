"""Celery's doorway to the sanctions."""

from celery import shared_task

from kariba_site.moderation import sanctions


@shared_task(name="clocks.sanctions")
def sweep_sanctions() -> None:
    sanctions.sweep()
