from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0006_set_aside"),
    ]

    operations = [
        migrations.CreateModel(
            name="ClockStep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("back_from", models.DateTimeField()),
                ("back_to", models.DateTimeField()),
                ("shown_from", models.DateTimeField()),
                ("followed", models.BooleanField(default=False)),
            ],
        ),
    ]
