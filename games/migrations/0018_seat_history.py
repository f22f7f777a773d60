from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    match = apps.get_model("games", "Match").objects.filter(pk=models.OuterRef("match"))
    seats = apps.get_model("games", "Seat").objects.using(schema_editor.connection.alias)
    seats.update(ended_at=models.Subquery(match.values("finished_at")))


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0017_club_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="seat",
            name="ended_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.RunPython(fill, migrations.RunPython.noop, elidable=True),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(
                fields=[
                    "user",
                    "-ended_at",
                    "match",
                    "status",
                    "rank",
                    "turns_taken",
                    "turns_missed",
                ],
                name="history",
            ),
        ),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(
                fields=["user", "unread_messages"],
                condition=models.Q(unread_messages__gt=0),
                name="unread_chat",
            ),
        ),
    ]
