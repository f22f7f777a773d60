from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("notifications", "0002_moderation")]

    operations = [
        migrations.AddIndex("notification", models.Index(fields=["at"], name="by_age")),
    ]
