"""A club's standings, counted by `games.engine.standings`.

Counting costs as much as there are matches. So the totals of a large club's past are kept in the
cache, checked at each reading, and only the matches that finished since are added to them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.core.cache import cache
from django.db import connection
from django.utils import timezone

from accounts.models import User
from games.engine.standings import FORFEITED, Place, Row, Totals
from games.models import Match

EVER, NEVER = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)
SETTLES_IN = timedelta(minutes=10)  # by then, the transaction that ended a match has committed
WORTH_KEEPING = 200  # matches
KEPT_FOR = timedelta(days=400)

# Each match's seats, as one text. A subquery is always one look-up for each match, whereas a join
# that PostgreSQL plans with no statistics can compare every seat with every match.
_SEATS = """
SELECT (
    SELECT {concatenate}(
        COALESCE(CAST(COALESCE(alias, user_id) AS text), '')
            || ',' || rank || ',' || total || ',' || seat.status,
        ' '
    )
    FROM games_seat seat WHERE seat.match_id = games_match.id
)
FROM games_match
WHERE club_id = %s AND status = 'finished' AND finished_at >= %s AND finished_at < %s
"""


@dataclass
class _Tally:
    """The totals of a club's matches before `until`. Players are numbered, which keeps it small."""

    until: datetime
    matches: int = 0
    numbers: dict[str, int] = field(default_factory=dict)
    accounts: int = 0  # how many of the players had one when it was stored
    totals: Totals[int] = field(default_factory=Totals)

    def extend(self, club_id: UUID, until: datetime) -> int:
        """Adds the matches up to `until`, and says how many there were."""
        found = _seats(club_id, self.until, until)
        self.totals.add(list(self._places(seats)) for seats in found)
        self.until, self.matches = max(self.until, until), self.matches + len(found)
        return len(found)

    def count_accounts(self) -> int:
        return User.objects.filter(pk__in=list(self.numbers), erasing_since=None).count()

    def _places(self, seats: str) -> Iterator[Place[int]]:
        for seat in seats.split():
            player, rank, cards, status = seat.split(",")
            number = self.numbers.setdefault(player, len(self.numbers)) if player else None
            yield Place(number, int(rank), int(cards), status in FORFEITED)


def table(club_id: UUID, since: datetime | None = None) -> list[Row[UUID]]:
    """The standings from the matches that finished at or after `since`, best first.

    A player is a user's id, or the alias of someone erased.
    """
    tally = _Tally(since) if since else _settled_past(club_id)
    tally.extend(club_id, NEVER)
    players = [UUID(each) for each in tally.numbers]
    rows = [
        Row(row.rank, players[row.player], row.points, row.played, row.opponents_points, row.cards)
        for row in tally.totals.rows()
    ]
    return sorted(rows, key=lambda row: (row.rank, row.player))  # the same from page to page


def forget(club_id: UUID) -> None:
    """Drops the totals that are kept, which hold the ids of the club's players."""
    cache.delete(_key(club_id))


def _settled_past(club_id: UUID) -> _Tally:
    kept: _Tally | None = cache.get(_key(club_id))
    tally = kept if kept and _still_holds(kept, club_id) else _Tally(EVER)
    if tally.extend(club_id, timezone.now() - SETTLES_IN) >= WORTH_KEEPING:
        tally.accounts = tally.count_accounts()
        cache.set(_key(club_id), tally, KEPT_FOR.total_seconds())
    return tally


def _still_holds(tally: _Tally, club_id: UUID) -> bool:
    """Says whether none of its matches has been annulled, and none of its players erased."""
    counted = Match.objects.filter(club=club_id, status="finished", finished_at__lt=tally.until)
    return (counted.count(), tally.count_accounts()) == (tally.matches, tally.accounts)


def _seats(club_id: UUID, start: datetime, end: datetime) -> list[str]:
    concatenate = "string_agg" if connection.vendor == "postgresql" else "group_concat"
    times = map(connection.ops.adapt_datetimefield_value, (start, end))
    with connection.cursor() as cursor:
        cursor.execute(_SEATS.format(concatenate=concatenate), [club_id.hex, *times])
        return [seats for (seats,) in cursor.fetchall()]


def _key(club_id: UUID) -> str:
    return f"club-standings:1:{club_id}"  # count up when `_Tally` or the points change
