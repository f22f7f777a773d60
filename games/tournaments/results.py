"""Counting a tournament's standings from its matches, in three queries whatever its size."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from games.engine import standings
from games.engine.standings import FORFEITED, Place, Row
from games.models import Seat
from games.tournaments.models import Tournament

Final = dict[int | None, dict[str, float]]


def places(
    tournament: Tournament, round_number: int | None = None
) -> dict[int, list[tuple[int, int, bool]]]:
    """Each seat's rank, cards and whether it forfeited, by the id of a finished match's pairing."""
    seats = Seat.objects.filter(match__tournament=tournament, match__status="finished")
    seats = seats.filter(match__round=round_number) if round_number else seats
    rows = seats.values_list("match__pairing", "number", "rank", "total", "status")
    found = defaultdict(list)
    for pairing_id, _number, rank, cards, status in sorted(rows, key=lambda row: row[1]):
        found[pairing_id].append((rank or 0, cards, status in FORFEITED))
    return found


def table(tournament: Tournament, numbers: Iterable[int] | None = None) -> list[Row[int]]:
    """The standings of a tournament that has started. Players are their entries' `numbers`."""
    if numbers is None:
        drawn = tournament.entries.order_by("number").values_list("number", flat=True)
        numbers = [each for each in drawn if each is not None]
    finished, matches, byes = places(tournament), [], []
    for pairing_id, players in tournament.pairings.values_list("id", "players"):
        if len(players) == 1:
            byes += players
        elif seats := finished.get(pairing_id):
            matches.append([Place(n, *seat) for n, seat in zip(players, seats, strict=True)])
    return standings.table(matches, numbers, byes)


@lru_cache(maxsize=16)
def table_as_of(tournament: Tournament, updated_at: datetime) -> list[Row[int]]:
    """`table`, counted once in each process for each `updated_at`, which follows every result."""
    return table(tournament)


def final_columns(tournament: Tournament) -> Final:
    """The `rank` and `points` that a finished tournament's entries hold, by their numbers."""
    return {row.player: {"rank": row.rank, "points": row.points} for row in table(tournament)}
