"""Fills `Match.glance` for the matches that are being played."""

from typing import Any

from django.db import migrations

MOVE_FIELDS = ("seat", "animal", "count", "from_open", "captured", "auto")


def glance_of(match: Any) -> dict[str, Any]:
    """Adds up the moves of the current game. The engine may change, so it is not asked."""
    events = match.events.order_by("seq")
    dealt = events.filter(type="game_started").last()
    waterhole, scores, last = [0] * 8, [0] * match.players, None
    for event in events.filter(type="move_played", seq__gt=dealt.seq):
        last = {name: event.payload[name] for name in MOVE_FIELDS}
        waterhole[last["animal"] - 1] += last["count"]
        if prey := last["captured"]:
            waterhole[prey["animal"] - 1] -= prey["count"]
            scores[last["seat"]] += prey["count"]
    number = dealt.payload["game_number"]
    return {"game_number": number, "waterhole": waterhole, "scores": scores, "last_move": last}


def fill(apps: Any, schema_editor: Any) -> None:
    matches = apps.get_model("games", "Match").objects.using(schema_editor.connection.alias)
    for match in list(matches.filter(status="active").only("players")):
        try:
            glance = glance_of(match)
        except (AttributeError, LookupError, TypeError, ValueError):
            continue  # a damaged log must not stop an upgrade; its repair rebuilds the index
        matches.filter(pk=match.pk).update(glance=glance)


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0010_glance"),
    ]

    operations = [
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
