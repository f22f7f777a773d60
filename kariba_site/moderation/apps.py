from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ModerationConfig(AppConfig):
    name = "kariba_site.moderation"

    def ready(self) -> None:
        post_migrate.connect(_make_group, sender=self)


def _make_group(**_details: Any) -> None:
    from kariba_site.moderation import staff  # noqa: PLC0415 (models are not loaded yet above)

    staff.moderators()
