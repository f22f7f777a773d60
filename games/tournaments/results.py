"""Counting a tournament's standings from its matches. Players are their entries' `number`s."""

from collections import defaultdict
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Max, Q

from games.engine import standings
from games.engine.standings import FORFEITED, Place, Row
from games.models import Seat
from games.tournaments.models import MAX_ROUNDS, Tournament
from games.tournaments.pairing import Players

KEPT_FROM = 50  # finished matches; fewer are counted at each reading

Final = dict[int | None, dict[str, float]]
Stamp = tuple[tuple[int, int, datetime], ...]  # by round: finished matches, and their last change


class Results(NamedTuple):
    tables: list[Players]  # all who were paired, byes too
    finished: list[list[Place[int]]]


def places(matches: Q) -> dict[int, list[tuple[int, int, bool]]]:
    """Each seat's rank, cards and whether it forfeited, by the id of a finished match's pairing."""
    seats = Seat.objects.filter(matches, match__status="finished").order_by("number")
    found = defaultdict(list)
    for pk, rank, cards, status in seats.values_list("match__pairing", "rank", "total", "status"):
        found[pk].append((rank or 0, cards, status in FORFEITED))
    return found


def of_rounds(tournament: Tournament, first: int, last: int) -> Results:
    """Reads who met in these rounds, and how their matches ended, in two queries."""
    ended = places(Q(match__tournament=tournament, match__round__range=(first, last)))
    pairings = tournament.pairings.filter(round__range=(first, last))
    tables = {pk: tuple(players) for pk, players in pairings.values_list("id", "players")}
    finished = [
        [Place(number, *seat) for number, seat in zip(players, ended[pk], strict=True)]
        for pk, players in tables.items()
        if pk in ended
    ]
    return Results([each for each in tables.values() if each], finished)


def table(tournament: Tournament, *parts: Results) -> list[Row[int]]:
    """The standings of a tournament that has started: from `parts`, or else from all its rounds."""
    parts = parts or (of_rounds(tournament, 1, MAX_ROUNDS),)
    drawn = tournament.entries.filter(number__isnull=False).count()  # the lots count from 0
    byes = [each[0] for part in parts for each in part.tables if len(each) == 1]
    return standings.table((each for part in parts for each in part.finished), range(drawn), byes)


def current_table(tournament: Tournament) -> list[Row[int]]:
    """`table` for readers. A large one takes one query while its results are as they were.

    After a result it reads the latest round again. Nothing stored or verified comes from here.
    """
    rounds = tournament.matches.filter(status="finished").values_list("round").order_by("round")
    stamp = tuple(rounds.annotate(Count("id"), Max("updated_at")))
    if sum(count for _round, count, _at in stamp) < KEPT_FROM:
        return table(tournament)
    return _table_as_of(tournament, tournament.updated_at, stamp)


@lru_cache(maxsize=64)
def _table_as_of(tournament: Tournament, updated_at: datetime, stamp: Stamp) -> list[Row[int]]:
    """`updated_at` follows the byes, which have no match."""
    parts = [of_rounds(tournament, tournament.round, MAX_ROUNDS)]
    if last := tournament.round - 1:
        parts.append(_past_as_of(tournament, last, tuple(it for it in stamp if it[0] <= last)))
    return table(tournament, *parts)


@lru_cache(maxsize=16)
def _past_as_of(tournament: Tournament, last: int, stamp: Stamp) -> Results:
    return of_rounds(tournament, 1, last)


def final_columns(tournament: Tournament) -> Final:
    """The `rank` and `points` that a finished tournament's entries hold, by their numbers."""
    return {row.player: {"rank": row.rank, "points": row.points} for row in table(tournament)}
