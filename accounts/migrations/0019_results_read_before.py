from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0018_looks_changed_at"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="results_read_before",
            field=models.DateTimeField(null=True),
        ),
    ]
