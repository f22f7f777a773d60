"""The Celery task that ends lapsed sanctions and forfeits banned players' seats."""

from celery import shared_task

from kariba_site.moderation import sanctions


@shared_task(name="clocks.sanctions")
def sweep_sanctions() -> None:
    sanctions.sweep()
