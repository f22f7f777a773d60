import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("clubs", "0001_initial"),
        ("games", "0014_clubs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Tournament",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=60)),
                ("by_site", models.BooleanField(default=False)),
                ("visibility", models.CharField(max_length=16)),
                ("join_code", models.CharField(max_length=16, unique=True)),
                ("format", models.CharField(max_length=16)),
                ("rounds", models.SmallIntegerField()),
                ("match_settings", models.JSONField()),
                ("bots", models.BooleanField(default=False)),
                ("longest_seconds", models.BigIntegerField()),
                ("repeat", models.BooleanField(default=False)),
                ("series", models.UUIDField()),
                ("season", models.IntegerField(default=1)),
                ("status", models.CharField(default="open", max_length=16)),
                ("cancel_reason", models.CharField(blank=True, max_length=16)),
                ("round", models.SmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("starts_at", models.DateTimeField(null=True)),
                ("ends_by", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("has_work", models.BooleanField(default=False)),
                ("due_at", models.DateTimeField(null=True)),
                ("outages_until", models.DateTimeField(null=True)),
                (
                    "club",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tournaments",
                        to="clubs.club",
                    ),
                ),
                (
                    "name_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "organiser",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="organised",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pairing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("round", models.SmallIntegerField()),
                ("number", models.SmallIntegerField()),
                ("players", models.JSONField()),
                ("is_pending", models.BooleanField()),
                ("seconds_given", models.IntegerField(default=0)),
                (
                    "match",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pairing",
                        to="games.match",
                    ),
                ),
                (
                    "tournament",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairings",
                        to="tournaments.tournament",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("status", models.CharField(default="playing", max_length=16)),
                ("entropy", models.CharField(blank=True, max_length=64)),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.SmallIntegerField(null=True)),
                ("rank", models.SmallIntegerField(null=True)),
                ("points", models.FloatField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tournament_entries",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "tournament",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="tournaments.tournament",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
            },
        ),
        migrations.AddIndex(
            model_name="tournament",
            index=models.Index(fields=["visibility", "created_at"], name="tournament_list"),
        ),
        migrations.AddIndex(
            model_name="tournament",
            index=models.Index(
                condition=models.Q(("has_work", True)), fields=["id"], name="tournament_work"
            ),
        ),
        migrations.AddIndex(
            model_name="tournament",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)),
                fields=["due_at"],
                name="tournament_due",
            ),
        ),
        migrations.AddIndex(
            model_name="tournament",
            index=models.Index(
                condition=models.Q(("outages_until__isnull", False)),
                fields=["outages_until"],
                name="tournament_running",
            ),
        ),
        migrations.AddConstraint(
            model_name="tournament",
            constraint=models.UniqueConstraint(fields=("series", "season"), name="one_season"),
        ),
        migrations.AddConstraint(
            model_name="pairing",
            constraint=models.UniqueConstraint(
                fields=("tournament", "round", "number"), name="one_pairing"
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                fields=("user", "tournament"), name="one_entry_for_a_user"
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                fields=("tournament", "number"), name="one_entry_a_number"
            ),
        ),
    ]
