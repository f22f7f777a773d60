from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("games", "0003_people")]

    operations = [
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["status", "updated_at"], name="by_status"),
        ),
    ]
