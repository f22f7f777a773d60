"""Lets the apps that are already registered ask for the scope `notify`."""

from typing import Any

from django.db import migrations
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat


def allow_notify(apps: Any, schema_editor: Any) -> None:
    clients = apps.get_model("allauth_idp_oidc", "Client").objects
    lacking = clients.using(schema_editor.connection.alias).exclude(scopes__contains="notify")
    lacking.update(scopes=Concat(F("scopes"), Value("\nnotify"), output_field=TextField()))


class Migration(migrations.Migration):
    dependencies = [("oauth", "0002_registration")]

    operations = [migrations.RunPython(allow_notify, migrations.RunPython.noop)]
