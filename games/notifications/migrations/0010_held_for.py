from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def name_readers(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    rows = apps.get_model("notifications", "Delivery").objects.using(editor.connection.alias)
    told = apps.get_model("notifications", "Notification").objects.all()
    reader = told.filter(pk=models.OuterRef("notification")).values("user")
    rows.filter(due_at__isnull=False, attempts=0).update(held_for=models.Subquery(reader))


class Migration(migrations.Migration):
    dependencies = [("notifications", "0009_inbox_indexes")]

    operations = [
        migrations.AddField("delivery", "held_for", models.UUIDField(null=True)),
        migrations.AddIndex(
            "delivery",
            models.Index(
                fields=["held_for"],
                condition=models.Q(held_for__isnull=False, due_at__isnull=False),
                name="held",
            ),
        ),
        migrations.RunPython(name_readers, migrations.RunPython.noop),
    ]
