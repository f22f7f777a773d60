"""Which matches have changed, at a cost that depends on the play and not on the audience.

This is plain SQL because it runs many times a second, and the ORM would be most of its cost.
"""

from collections.abc import Container, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection
from django.utils import timezone

from kariba_site.streams.snapshots import batches

# A row is stamped before its commit, by its own host's clock, so each look overlaps the last.
# If the clock has gone back, the last look lies in the future, and this one starts from now.
SHORT_OVERLAP = timedelta(seconds=1)
LONG_OVERLAP = timedelta(seconds=60)

VERSIONS = "SELECT id, updated_at, seq FROM games_match WHERE updated_at >= %s"
PEOPLE = (
    "SELECT match_id, user_id FROM games_seat WHERE match_id IN ({0}) AND user_id IS NOT NULL "
    "UNION ALL SELECT match_id, user_id FROM games_departure WHERE match_id IN ({0})"
)

Rows = set[tuple[Any, ...]]


class Changes:
    def __init__(self) -> None:
        self.looked_at = self.long_look_at = timezone.now()
        self.seen: Rows = set()

    def recent(self) -> set[UUID]:
        now = timezone.now()
        unseen = _versions_since(min(self.looked_at, now) - SHORT_OVERLAP) - self.seen
        self.seen |= unseen
        self.looked_at = now
        return {_uuid(row[0]) for row in unseen}

    def with_late_commits(self) -> set[UUID]:
        now = timezone.now()
        found = _versions_since(min(self.long_look_at, now) - LONG_OVERLAP)
        unseen, self.seen = found - self.seen, found
        self.looked_at = self.long_look_at = now
        return {_uuid(row[0]) for row in unseen}


def concerning(user_ids: Container[UUID], match_ids: Iterable[UUID]) -> set[UUID]:
    """Those of the matches in which one of the users has a seat, or had one."""
    found: Rows = set()
    for batch in batches(each.hex for each in match_ids):
        found |= _rows(PEOPLE.format(",".join(["%s"] * len(batch))), batch * 2)
    return {_uuid(match_id) for match_id, user_id in found if _uuid(user_id) in user_ids}


def _versions_since(moment: datetime) -> Rows:
    return _rows(VERSIONS, [connection.ops.adapt_datetimefield_value(moment)])


def _rows(sql: str, values: Sequence[Any]) -> Rows:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return set(cursor.fetchall())


def _uuid(column: UUID | str) -> UUID:
    return UUID(column) if isinstance(column, str) else column
