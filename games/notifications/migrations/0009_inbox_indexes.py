from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("clubs", "0001_initial"),
        ("games", "0018_seat_history"),
        ("notifications", "0008_due_by_channel"),
        ("tournaments", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="notification",
            index=models.Index(
                condition=models.Q(("at__isnull", False)),
                fields=["user", "match", "turn"],
                name="about_match",
            ),
        ),
        migrations.AddIndex(
            model_name="notification",
            index=models.Index(
                condition=models.Q(
                    models.Q(("type", "your_turn"), _negated=True),
                    models.Q(("type", "deadline_near"), _negated=True),
                ),
                fields=["user", "read", "type", "at", "match"],
                name="unread",
            ),
        ),
    ]
