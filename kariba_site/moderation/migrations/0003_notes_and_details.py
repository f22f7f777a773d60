"""Private notes beside what a player reads, the outcome of an appeal, and an entry's details."""

from importlib import import_module
from typing import Any

from django.db import migrations, models


def restore_triggers(apps: Any, editor: Any) -> None:
    """SQLite adds a column by copying the table, which leaves its triggers behind."""
    if editor.connection.vendor == "sqlite":
        for verb in ("update", "delete"):
            editor.execute(f"DROP TRIGGER IF EXISTS no_audit_{verb}")
        import_module(f"{__package__}.0002_fixed_audit_trail").add_triggers(apps, editor)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0002_fixed_audit_trail")]
    operations = [
        migrations.AddField("auditentry", "detail", models.TextField(blank=True)),
        migrations.RunPython(restore_triggers),
        migrations.AddField("sanction", "note", models.TextField(blank=True)),
        migrations.AddField("sanction", "report", models.UUIDField(null=True)),
        migrations.AddField("sanction", "lift_reason", models.TextField(blank=True)),
        migrations.AddField("sanction", "lift_note", models.TextField(blank=True)),
        migrations.AddField("sanction", "appeal_closed_at", models.DateTimeField(null=True)),
        migrations.AddField("sanction", "appeal_answer", models.TextField(blank=True)),
    ]
