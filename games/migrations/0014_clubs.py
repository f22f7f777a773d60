import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("clubs", "0001_initial"),
        ("games", "0013_plans"),
    ]

    operations = [
        migrations.AddField(
            model_name="match",
            name="club",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="matches",
                to="clubs.club",
            ),
        ),
        migrations.AddField(
            model_name="seat",
            name="alias",
            field=models.UUIDField(null=True),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("club__isnull", False)),
                fields=["club", "status", "created_at"],
                name="in_club",
            ),
        ),
    ]
