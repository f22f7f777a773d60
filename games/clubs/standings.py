"""A club's standings, as `games.engine.standings.table` would count them, but in one query.

The database adds up the seats, so that only a row for each player comes back. That row lists the
opponents as text: grouping by each pair of players instead takes SQLite over twice as long.
"""

from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID

from django.db import connection

from games.engine.standings import FORFEITED, POINT, Row, ranked

EVER = datetime(1970, 1, 1, tzinfo=UTC)

# A seat is joined to each other seat of its match, and counted as played with the next one alone.
_TOTALS = """
SELECT
    CAST(COALESCE(own.alias, own.user_id) AS text),
    SUM(CASE
        WHEN own.status IN ({forfeited}) THEN 0
        WHEN other.rank > own.rank THEN {point}
        WHEN other.rank = own.rank THEN {point} / 2
        ELSE 0
    END / (m.players - 1)),
    SUM(CASE WHEN other.number = (own.number + 1) %% m.players THEN 1 ELSE 0 END),
    SUM(CASE WHEN other.number = (own.number + 1) %% m.players THEN own.total ELSE 0 END),
    {concatenate}(CAST(COALESCE(other.alias, other.user_id) AS text), ' ')
FROM games_match m
JOIN games_seat own ON own.match_id = m.id
JOIN games_seat other ON other.match_id = m.id AND other.number <> own.number
WHERE m.club_id = %s AND m.status = 'finished' AND m.finished_at >= %s
    AND COALESCE(own.alias, own.user_id) IS NOT NULL
GROUP BY COALESCE(own.alias, own.user_id)
"""


def table(club_id: UUID, since: datetime | None = None) -> list[Row[UUID]]:
    """The standings from the matches that finished at or after `since`, best first.

    A player is a user's id, or the alias of someone erased.
    """
    sql = _TOTALS.format(
        forfeited=", ".join(["%s"] * len(FORFEITED)),
        point=POINT,
        concatenate="string_agg" if connection.vendor == "postgresql" else "group_concat",
    )
    start = connection.ops.adapt_datetimefield_value(since or EVER)
    with connection.cursor() as cursor:
        cursor.execute(sql, [*FORFEITED, club_id.hex, start])
        totals = sorted(cursor.fetchall())  # so that equal rows keep their order from page to page
    earned, played, cards = ({row[0]: row[column] for row in totals} for column in (1, 2, 3))
    met = {row[0]: set((row[4] or "").split()) for row in totals}
    return [replace(row, player=UUID(row.player)) for row in ranked(earned, played, cards, met)]
