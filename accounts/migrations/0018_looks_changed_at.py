from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0017_guardian"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="looks_changed_at",
            field=models.DateTimeField(db_index=True, null=True),
        ),
    ]
