"""What the feed needs to know of matches and tokens, read in batches and with no replay."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from accounts.auth import tickets
from accounts.lib.api.serializers import Json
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

    def news_for(self, user_id: UUID) -> Json:
        return {
            "type": "match_changed",
            "match": self.id,
            "seq": self.seq,
            "status": self.status,
            "my_turn": self.to_move == self.seats[user_id],
            "left": False,
            "updated_at": self.updated_at,
        }


class DepartureSnapshot(NamedTuple):
    match_id: UUID
    user_id: UUID
    seq: int
    at: datetime

    def news(self) -> Json:
        """The match as it stood then."""
        return {
            "type": "match_changed",
            "match": self.match_id,
            "seq": self.seq,
            "status": "waiting",
            "my_turn": False,
            "left": True,
            "updated_at": self.at,
        }


def event_id_at(moment: datetime) -> int:
    """An id on a user's own stream."""
    return (moment - EPOCH) // MILLISECOND


def time_of(place: int) -> datetime:
    return EPOCH + place * MILLISECOND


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
    """The oldest change comes first."""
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


def departures(**wanted: object) -> list[DepartureSnapshot]:
    rows = Departure.objects.filter(**wanted).values_list("match_id", "user_id", "seq", "at")
    return [DepartureSnapshot(*row) for row in rows]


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
