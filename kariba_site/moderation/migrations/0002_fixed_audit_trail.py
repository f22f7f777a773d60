"""The database itself refuses to change or delete an entry of the audit trail."""

from typing import Any

from django.db import migrations

TABLE, REFUSAL = "moderation_auditentry", "'The audit trail cannot be changed.'"

STATEMENTS = {
    "sqlite": [
        f"CREATE TRIGGER no_audit_{verb} BEFORE {verb} ON {TABLE} "
        f"BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
        for verb in ("update", "delete")
    ],
    "postgresql": [
        "CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE EXCEPTION {REFUSAL}; END $$",
        f"CREATE TRIGGER no_audit_change BEFORE UPDATE OR DELETE ON {TABLE} "
        "FOR EACH ROW EXECUTE FUNCTION refuse_audit_change()",
    ],
}


def add_triggers(_apps: Any, editor: Any) -> None:
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("moderation", "0001_initial")]
    operations = [migrations.RunPython(add_triggers)]
