"""Which matches have changed, at a cost that depends on the play and not on the audience."""

from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from games.models import Match

# A row is stamped before its commit, by its own host's clock, so each look overlaps the last.
NEAR = timedelta(seconds=1)
FAR = timedelta(seconds=60)

Versions = dict[UUID, tuple[datetime, int]]


class Changes:
    def __init__(self) -> None:
        self.looked_at = self.looked_far_at = timezone.now()
        self.seen: Versions = {}

    def recent(self) -> set[UUID]:
        now = timezone.now()
        found = _versions_since(self.looked_at - NEAR)
        changed = self._unseen(found)
        self.seen |= found
        self.looked_at = now
        return changed

    def with_latecomers(self) -> set[UUID]:
        now = timezone.now()
        found = _versions_since(self.looked_far_at - FAR)
        changed = self._unseen(found)
        self.seen = found
        self.looked_at = self.looked_far_at = now
        return changed

    def _unseen(self, found: Versions) -> set[UUID]:
        return {match_id for match_id, each in found.items() if self.seen.get(match_id) != each}


def _versions_since(moment: datetime) -> Versions:
    rows = Match.objects.filter(updated_at__gte=moment).values_list("id", "updated_at", "seq")
    return {match_id: (updated_at, seq) for match_id, updated_at, seq in rows}
