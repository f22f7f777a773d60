from importlib import import_module

from django.apps import apps
from django.db import connection

from accounts.models import FormerName
from kariba_site.moderation import cases, reports
from kariba_site.moderation.models import Report, Sanction


def test_past_appeals_get_their_outcome_and_names_taken_away_are_found(moderator, bobo):
    for kind in ("warning", "mute", "rename"):
        cases.appeal(bobo.user, moderator.give(bobo, kind).id, "No.")
    reports.close(Report.objects.get(appeal_of__kind="mute"))
    Report.objects.filter(appeal_of__kind="rename").delete()  # closed, and then pruned
    FormerName.objects.all().delete()

    migration = import_module("kariba_site.moderation.migrations.0004_past_appeals_and_names")
    migration.fill(apps, connection.schema_editor())

    outcomes = {each.kind: each.appeal for each in Sanction.objects.all()}
    assert outcomes == {"warning": "waiting", "mute": "rejected", "rename": "rejected"}
    assert list(FormerName.objects.values_list("user", "key")) == [(bobo.user.id, "бобо")]
