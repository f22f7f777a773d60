"""Loading, replaying and appending to a match's log."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import compiled
from accounts.lib.compiled import Argument, Query, Write
from accounts.lib.errors import Refusal
from games.engine import payloads
from games.engine.errors import BrokenLog
from games.engine.events import MatchCreated
from games.engine.state import State
from games.models import Event as EventRow
from games.models import Match, Seat
from games.store import index, position_cache
from games.store.broken_matches import set_aside_if_broken, skipped_if_broken
from games.store.table import Entry, Position, Table, position_after

MatchId = UUID | str

MAX_SEQ = 2**31 - 1

_ID, _AFTER, _UNTIL = Argument(0, Match, "id"), Argument(1, Match, "seq"), Argument(2, Match, "seq")
_seats = Seat.objects.filter(match=_ID).select_related("user").order_by("number")
_events = EventRow.objects.filter(match=_ID, seq__gt=_AFTER, seq__lte=_UNTIL).order_by("seq")

_LOCKED_MATCH = Query(Match.objects.select_for_update(no_key=True).filter(pk=_ID))
_SEATS, _SEATS_AND_MATCH = Query(_seats), Query(_seats.select_related("match"))
_COLUMNS = ("seq", "at", "deadline", "type", "version", "payload")
_EVENTS = Query(_events.values_list(*_COLUMNS))


def no_such_match() -> Refusal:
    """The refusal both for a match that does not exist and for one that may not be seen."""
    return Refusal("not_found", _("There is no such match, or you may not see it."))


def entries(match_id: MatchId, after: int = 0, until: int | None = None) -> list[Entry]:
    rows = _EVENTS.values(match_id, after, MAX_SEQ if until is None else until)
    return _decoded(match_id, rows)


def replayed(match: Match, until: int | None = None) -> Position:
    """Replays a match from its first event, trusting no cache."""
    return _replay(match, entries(match.id, until=until))


def load(match_id: MatchId) -> Table:
    """Reads a match as it stood at one moment, with no lock."""
    if not (seats := _SEATS_AND_MATCH.rows(match_id)):
        raise no_such_match()
    match = seats[0].match
    with set_aside_if_broken():
        return Table(match, seats, _position(match, until=match.seq))


def load_whole(match_id: MatchId) -> tuple[Table, list[Entry]]:
    """Reads a match with its log, past the cache: a long history would push out live matches."""
    if not (seats := _SEATS_AND_MATCH.rows(match_id)):
        raise no_such_match()
    match = seats[0].match
    if match.set_aside_at:
        raise BrokenLog(match.fault)
    with set_aside_if_broken():
        whole = entries(match_id, until=match.seq)
        return Table(match, seats, _replay(match, whole)), whole


def load_many(match_ids: Collection[UUID]) -> list[Table]:
    """Reads matches as `load` does, in three queries at most. Damaged ones are left out."""
    seats: dict[UUID, list[Seat]] = defaultdict(list)
    found = Seat.objects.filter(match__in=match_ids, match__set_aside_at=None)
    for seat in found.select_related("user", "match").order_by("number"):
        seats[seat.match_id].append(seat)
    positions = _positions([each[0].match for each in seats.values()])
    return [Table(seats[each][0].match, seats[each], at) for each, at in positions.items()]


@contextmanager
def locked(match_id: MatchId) -> Iterator[Table]:
    """Locks and loads a match. Nobody else can change it until the block ends and commits."""
    with set_aside_if_broken(), transaction.atomic():
        found, seats = _LOCKED_MATCH.rows_and_then(_SEATS, match_id)
        if not found:
            raise no_such_match()
        yield Table(found[0], seats, _position(found[0]))


def locked_row(match_id: MatchId) -> Match:
    """Locks a match until the transaction ends. It replays nothing, so the log may be broken."""
    return Match.objects.select_for_update(no_key=True).get(pk=match_id)


def begin(match: Match, created: MatchCreated, holders: Sequence[payloads.Json] = ()) -> Table:
    """Stores a new match, with the `holders` of its first seats. Call it in a transaction."""
    first = [Entry(1, timezone.now(), None, created)]
    table = Table(match, [], position_after(first))
    index.create(table, holders, [_appending(match, first)])
    return table


def save(table: Table, before: State, added: Sequence[Entry], along: Sequence[Write] = ()) -> None:
    """Stores what was `added` to a locked table, with its index and the writes that go `along`."""
    index.update(table, before, [_appending(table.match, added), *along])
    position_cache.remember(table.match, table.position)


def _position(match: Match, until: int | None = None) -> Position:
    if match.set_aside_at:  # whatever this process remembers of it
        raise BrokenLog(match.fault)
    known, is_current = position_cache.recall(match)
    if known and is_current:
        return known
    fresh = entries(match.id, known.last.seq - 1, until) if known else []
    # Its last event is read again: a rollback or a restore may have put another in that place.
    if known and fresh[:1] == [known.last]:
        with _naming_match(match.id):
            position = position_after(fresh[1:], known)
    else:
        position = replayed(match, until)
    position_cache.remember(match, position)
    return position


def _positions(matches: Sequence[Match]) -> dict[UUID, Position]:
    """Does for many matches what `_position` does for one."""
    positions: dict[UUID, Position] = {}
    behind: dict[Match, Position | None] = {}
    for match in matches:
        known, is_current = position_cache.recall(match)
        if known and is_current:
            positions[match.id] = known
        else:
            behind[match] = known
    while behind:  # a second time only for those whose cached position proves wrong
        rows, asked, behind = _rows_from(behind), behind, {}
        for match, known in asked.items():
            with skipped_if_broken():
                fresh = _decoded(match.id, rows[match.id])
                if known and fresh[:1] != [known.last]:
                    behind[match] = None
                    continue
                positions[match.id] = _replay(match, fresh[1:] if known else fresh, known)
                position_cache.remember(match, positions[match.id])
    return positions


def _rows_from(known: dict[Match, Position | None]) -> dict[UUID, list[Any]]:
    """Fetches each match's events from its last known one, or else from its first."""
    spans = [
        Q(match=match.id, seq__range=(position.last.seq if position else 1, match.seq))
        for match, position in known.items()
    ]
    found = EventRow.objects.filter(Q(*spans, _connector=Q.OR)).order_by("seq")
    rows: dict[UUID, list[Any]] = defaultdict(list)
    for match_id, *row in found.values_list("match", *_COLUMNS):
        rows[match_id].append(row)
    return rows


def _decoded(match_id: MatchId, rows: Iterable[Sequence[Any]]) -> list[Entry]:
    with _naming_match(match_id):
        return [Entry(seq, at, due, payloads.decode(*stored)) for seq, at, due, *stored in rows]


def _replay(match: Match, fresh: Sequence[Entry], known: Position | None = None) -> Position:
    with _naming_match(match.id):
        position = position_after(fresh, known)
        if position.last.seq < match.seq:
            raise BrokenLog(f"it ends at event {position.last.seq}, but the match had {match.seq}")
    return position


@contextmanager
def _naming_match(match_id: MatchId) -> Iterator[None]:
    try:
        yield
    except BrokenLog as error:
        error.match_id = match_id
        raise


def _appending(match: Match, added: Sequence[Entry]) -> Write:
    rows = [
        {
            "match_id": match.id,
            "seq": entry.seq,
            "type": entry.event.type,
            "version": payloads.VERSION,
            "payload": payloads.encode(entry.event),
            "at": entry.at,
            "deadline": entry.deadline,
        }
        for entry in added
    ]
    return compiled.inserting(EventRow, rows)
