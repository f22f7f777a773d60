"""Lets those who still bear a name that a moderator gave them sign in with their old one."""

from typing import Any

from django.db import migrations
from django.db.models import F

from accounts import names


def fill(apps: Any, editor: Any) -> None:
    sanctions, users = (
        apps.get_model(label).objects.using(editor.connection.alias)
        for label in ("moderation.Sanction", "accounts.User")
    )
    for each in sanctions.filter(kind="rename", given_name=F("user__username")):
        users.filter(pk=each.user_id).update(former_name_key=names.key_of(each.former_name))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0011_former_name"), ("moderation", "0005_cleanups")]
    operations = [migrations.RunPython(fill)]
