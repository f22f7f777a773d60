from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("clubs", "0001_initial"),
        ("games", "0016_watch_index"),
        ("tournaments", "0001_initial"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="match",
            name="in_club",
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("club__isnull", False)),
                fields=["club", "created_at"],
                name="in_club",
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("club__isnull", False)),
                fields=["club", "status", "finished_at"],
                name="in_club_by_status",
            ),
        ),
    ]
