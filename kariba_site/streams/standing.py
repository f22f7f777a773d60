"""What the feed needs to know of matches and tokens, read in batches and with no replay."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from uuid import UUID

from accounts import tickets
from accounts.api.shapes import Json
from games.models import Match, Seat

BATCH = 500
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


@dataclass
class Standing:
    """A match and its seats, from one query: they agree on who sat where as of `seq`."""

    id: UUID
    seq: int
    status: str
    visibility: str
    to_move: int | None
    updated_at: datetime
    seats: dict[UUID, int] = field(default_factory=dict)

    def is_open_to(self, user_id: UUID) -> bool:
        return self.visibility == "public" or user_id in self.seats

    def news_for(self, user_id: UUID) -> Json:
        return {
            "type": "match_changed",
            "match": self.id,
            "seq": self.seq,
            "status": self.status,
            "my_turn": self.to_move == self.seats[user_id],
            "updated_at": self.updated_at,
        }


def place_of(moment: datetime) -> int:
    """An id on a user's own stream."""
    return (moment - EPOCH) // MILLISECOND


def moment_of(place: int) -> datetime:
    return EPOCH + place * MILLISECOND


def of_matches(match_ids: Iterable[UUID]) -> list[Standing]:
    """The oldest change comes first."""
    names = ("id", "seq", "status", "visibility", "to_move", "updated_at")
    rows = Seat.objects.values_list("user_id", "number", *(f"match__{name}" for name in names))
    found: dict[UUID, Standing] = {}
    for batch in _batches(match_ids):
        for user_id, number, *columns in rows.filter(match_id__in=batch):
            match = found.setdefault(columns[0], Standing(*columns))
            if user_id:
                match.seats[user_id] = number
    return sorted(found.values(), key=lambda match: match.updated_at)


def changed_for(user_id: UUID, since: datetime) -> list[Standing]:
    theirs = Match.objects.filter(seats__user=user_id, updated_at__gte=since)
    found = of_matches(theirs.values_list("id", flat=True))
    return [match for match in found if user_id in match.seats]


def seqs_of(match_ids: Iterable[UUID]) -> Iterator[tuple[UUID, int]]:
    for batch in _batches(match_ids):
        yield from Match.objects.filter(pk__in=batch).values_list("id", "seq")


def valid_among(token_ids: Iterable[UUID]) -> set[UUID]:
    valid = tickets.valid_tokens().values_list("id", flat=True)
    return {each for batch in _batches(token_ids) for each in valid.filter(pk__in=batch)}


def _batches(ids: Iterable[UUID]) -> Iterator[list[UUID]]:
    listed = list(ids)
    return (listed[start : start + BATCH] for start in range(0, len(listed), BATCH))
