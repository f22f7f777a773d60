"""Celery's doorway to the reports."""

from celery import shared_task

from kariba_site.moderation import reports, sanctions


@shared_task(name="clocks.prune_reports")
def prune_reports() -> None:
    reports.prune()


@shared_task(name="clocks.sanctions")
def sweep_sanctions() -> None:
    sanctions.sweep()
