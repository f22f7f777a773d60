from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("games", "0005_bots")]

    operations = [
        migrations.AddField(
            model_name="match", name="set_aside_at", field=models.DateTimeField(null=True)
        ),
        migrations.AddField(
            model_name="match", name="fault", field=models.TextField(db_default="", default="")
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("set_aside_at__isnull", False)),
                fields=["set_aside_at"],
                name="set_aside",
            ),
        ),
    ]
