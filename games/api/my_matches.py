"""The rows of one's own list of matches, as summaries or as whole views."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.lib.api.serializers import Answer, Json, example
from accounts.models import User
from games import selectors
from games.api import samples
from games.models import Match


@extend_schema_field(
    {"anyOf": [{"$ref": f"#/components/schemas/{name}"} for name in ("Match", "MatchSummary")]}
)
class ViewOrSummary(serializers.DictField):
    pass


@example(results=[samples.SUMMARY], next=None)
class MyMatchPage(Answer):
    results = serializers.ListField(
        child=ViewOrSummary(), help_text="A row that has `legal_moves` is a whole view."
    )
    next = serializers.CharField(allow_null=True, help_text="The next page's URL.")


def rows(
    matches: list[Match], user: User, summary: Callable[[Any, User], Json], *, expand: bool
) -> list[Json]:
    """Gives each match's row. One that the user has left, or that cannot be read, stays short."""
    held = [match.id for match in matches if getattr(match, "left_at_seq", None) is None]
    views = selectors.own_views(user, held) if expand else {}
    return [views.get(match.id) or summary(match, user) for match in matches]
