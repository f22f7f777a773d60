from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0011_fill_glance"),
    ]

    operations = [
        migrations.AddField(
            model_name="match",
            name="pauses",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="match",
            name="reserve_seconds",
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="seat",
            name="reserve_seconds",
            field=models.IntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="seat",
            name="time_zone",
            field=models.CharField(db_default="", default="", max_length=64),
        ),
    ]
