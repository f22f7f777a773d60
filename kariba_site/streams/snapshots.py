"""What the feed needs to know of matches and tokens, read in batches and with no replay."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from accounts.auth import tickets
from games.chat.models import Message
from games.models import Departure, Match, Seat

T = TypeVar("T")

BATCH = 400
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


@dataclass
class MatchSnapshot:
    """A match and its seats, from one query: they agree on who sat where as of `seq`."""

    id: UUID
    seq: int
    status: str
    visibility: str
    to_move: int | None
    updated_at: datetime
    last_chat: int | None  # the number of the last chat message
    was_left: bool
    seats: dict[UUID, int] = field(default_factory=dict)

    def is_open_to(self, user_id: UUID) -> bool:
        return self.visibility == "public" or user_id in self.seats


def event_id_at(moment: datetime) -> int:
    """Gives the `id` that a message of this moment has on a user's own stream."""
    return (moment - EPOCH) // MILLISECOND


def time_of(event_id: int) -> datetime:
    return EPOCH + event_id * MILLISECOND


@cache
def _seat_rows() -> QuerySet[Seat, Any]:
    names = ("id", "seq", "status", "visibility", "to_move", "updated_at")
    messages = Message.objects.filter(match=OuterRef("match_id")).order_by("-number")
    return Seat.objects.values_list(
        *("user_id", "number", *(f"match__{name}" for name in names)),
        Subquery(messages.values("number")[:1]),
        Exists(Departure.objects.filter(match=OuterRef("match_id"))),
    )


def of_matches(match_ids: Iterable[UUID]) -> list[MatchSnapshot]:
    """Gives a snapshot of each match, the one that changed longest ago first."""
    found: dict[UUID, MatchSnapshot] = {}
    for batch in batches(match_ids):
        for user_id, number, *columns in _seat_rows().filter(match_id__in=batch):
            match = found.setdefault(columns[0], MatchSnapshot(*columns))
            if user_id:
                match.seats[user_id] = number
    return sorted(found.values(), key=lambda match: match.updated_at)


def changed_for(user_id: UUID, since: datetime) -> list[MatchSnapshot]:
    theirs = Match.objects.filter(seats__user=user_id, updated_at__gte=since)
    found = of_matches(theirs.values_list("id", flat=True))
    return [match for match in found if user_id in match.seats]


def seqs_of(match_ids: Iterable[UUID]) -> Iterator[tuple[UUID, int]]:
    for batch in batches(match_ids):
        yield from Match.objects.filter(pk__in=batch).values_list("id", "seq")


def valid_among(token_ids: Iterable[UUID]) -> set[UUID]:
    valid: set[UUID] = set()
    for batch in batches(token_ids):
        valid.update(tickets.streaming_tokens().filter(pk__in=batch).values_list("id", flat=True))
    return valid


def batches(ids: Iterable[T]) -> Iterator[list[T]]:
    listed = list(ids)
    return (listed[start : start + BATCH] for start in range(0, len(listed), BATCH))
