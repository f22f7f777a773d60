"""Copies when each appeal was closed to its sanction, and makes names taken away searchable."""

from typing import Any

from django.db import migrations

from accounts import names


def fill(apps: Any, editor: Any) -> None:
    sanctions, reports, former_names = (
        apps.get_model(label).objects.using(editor.connection.alias)
        for label in ("moderation.Sanction", "moderation.Report", "accounts.FormerName")
    )
    for each in sanctions.filter(appealed_at__isnull=False):
        appeal = reports.filter(appeal_of=each).first()  # only a closed one is ever pruned
        each.appeal_closed_at = appeal.closed_at if appeal else each.appealed_at
        each.save(update_fields=["appeal_closed_at"])
    for each in sanctions.filter(user__erasing_since=None).exclude(former_name=""):
        name = each.former_name
        former_names.create(
            user_id=each.user_id, name=name, key=names.key_of(name), until=each.created_at
        )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0010_former_names"), ("moderation", "0003_notes_and_details")]
    operations = [migrations.RunPython(fill)]
