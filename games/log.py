"""Loading, replaying and appending to a match's log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.errors import Refusal
from games import index, positions
from games.engine import payloads
from games.engine.events import Event, MatchCreated
from games.models import Event as EventRow
from games.models import Match, Seat
from games.table import Entry, Position, Table, position_after

MatchId = UUID | str


def no_such_match() -> Refusal:
    """One answer for a match that does not exist and for one that the caller may not see."""
    return Refusal("not_found", "There is no such match, or you may not see it.")


def entries(match_id: MatchId, after: int = 0, until: int | None = None) -> list[Entry]:
    rows = EventRow.objects.filter(match_id=match_id, seq__gt=after).order_by("seq")
    if until is not None:
        rows = rows.filter(seq__lte=until)
    columns = rows.values_list("seq", "at", "deadline", "type", "version", "payload")
    return [Entry(seq, at, due, payloads.decode(*stored)) for seq, at, due, *stored in columns]


def seats_of(match_id: MatchId) -> QuerySet[Seat]:
    return Seat.objects.filter(match_id=match_id).select_related("user").order_by("number")


def load(match_id: MatchId) -> Table:
    """The match as it stood at one moment, for reading."""
    seats = list(seats_of(match_id).select_related("match"))
    if not seats:
        raise no_such_match()
    match = seats[0].match
    return Table(match, seats, _position(match.id, until=match.seq))


@contextmanager
def locked(match_id: MatchId) -> Iterator[Table]:
    """The match, which nobody else can change until the block ends and commits."""
    with transaction.atomic():
        try:
            match = Match.objects.select_for_update(no_key=True).get(pk=match_id)
        except Match.DoesNotExist:
            raise no_such_match() from None
        yield Table(match, list(seats_of(match.id)), _position(match.id))


def begin(match: Match, created: MatchCreated) -> Table:
    """Stores a new match. Call it in a transaction."""
    first = [Entry(1, timezone.now(), None, created)]
    table = Table(match, [], position_after(first))
    index.create(table)
    _store(match, first)
    return table


def append(
    table: Table, events: Sequence[Event], at: datetime, deadline: datetime | None
) -> list[Entry]:
    """Adds to the log and updates its index. Call it on a locked table."""
    before = table.position
    added = [Entry(seq, at, deadline, each) for seq, each in enumerate(events, before.last.seq + 1)]
    table.position = position_after(added, before)
    _store(table.match, added)
    index.update(table, before.state)
    return added


def _position(match_id: UUID, until: int | None = None) -> Position:
    known = positions.recall(match_id)
    fresh = entries(match_id, known.last.seq - 1, until) if known else []
    # Its last event is read again: a rollback or a restore may have put another in that place.
    if known and fresh[:1] == [known.last]:
        position = position_after(fresh[1:], known)
    else:
        position = position_after(entries(match_id, until=until))
    positions.remember(match_id, position)
    return position


def _store(match: Match, added: Sequence[Entry]) -> None:
    EventRow.objects.bulk_create(
        EventRow(
            match=match,
            seq=entry.seq,
            type=entry.event.type,
            version=payloads.VERSION,
            payload=payloads.encode(entry.event),
            at=entry.at,
            deadline=entry.deadline,
        )
        for entry in added
    )
