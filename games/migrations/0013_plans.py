from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0012_reserve_and_pauses"),
    ]

    operations = [
        migrations.AddField(
            model_name="seat",
            name="plan",
            field=models.JSONField(null=True),
        ),
    ]
