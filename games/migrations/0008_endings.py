from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0007_clock_steps"),
    ]

    operations = [
        migrations.AddField("match", "finished_at", models.DateTimeField(null=True)),
        migrations.AddField("match", "ending", models.CharField(max_length=16, null=True)),
        migrations.AddField("match", "ended_by", models.SmallIntegerField(null=True)),
    ]
