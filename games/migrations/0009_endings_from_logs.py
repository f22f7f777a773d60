"""Reads when and why each past match ended from its log, with no replay.

It is apart from the change of schema, since PostgreSQL may refuse both in one transaction.
"""

from typing import Any

from django.db import migrations

BATCH = 500
ENDS = ("match_finished", "match_aborted")


def fill(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    matches = apps.get_model("games", "Match").objects.using(alias)
    events = apps.get_model("games", "Event").objects.using(alias)
    over = list(matches.exclude(status__in=("waiting", "active")).values_list("id", flat=True))
    for start in range(0, len(over), BATCH):
        wanted = events.filter(match__in=over[start : start + BATCH])
        rows = wanted.filter(type__in=(*ENDS, "player_forfeited"))
        found = {(row.match_id, row.seq): row for row in rows}
        for (match_id, seq), row in found.items():
            if row.type in ENDS:
                why = _why(row, found.get((match_id, seq - 1)))
                matches.filter(pk=match_id).update(finished_at=row.at, **why)


def _why(end: Any, before: Any) -> dict[str, Any]:
    """A forfeit that ends a match comes just before its end. A damaged payload gives nulls."""
    if end.type == "match_aborted":
        return {"ending": _field(end, "reason", str)}
    if before is None:
        return {"ending": "played_out"}
    return {"ending": _field(before, "reason", str), "ended_by": _field(before, "seat", int)}


def _field(event: Any, name: str, kind: type) -> Any:
    value = event.payload.get(name) if isinstance(event.payload, dict) else None
    return value if isinstance(value, kind) else None


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0008_endings"),
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop, elidable=True)]
