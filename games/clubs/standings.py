"""A club's standings, as `games.engine.standings.table` would count them, but in one query.

The database adds up the seats, so that only a row for each player comes back.
"""

from datetime import UTC, datetime
from uuid import UUID

from django.db import connection

from games.engine.standings import FORFEITED, POINT, Row

EVER = datetime(1970, 1, 1, tzinfo=UTC)

# A seat's share is in halves: two for each seat ranked below it, and one for each that ties.
_TABLE = f"""
WITH pair AS MATERIALIZED (
    SELECT
        COALESCE(own.alias, own.user_id) AS player,
        COALESCE(other.alias, other.user_id) AS opponent,
        SUM(CASE
            WHEN own.status IN ({", ".join(["%s"] * len(FORFEITED))}) THEN 0
            WHEN other.rank > own.rank THEN 2
            WHEN other.rank = own.rank THEN 1
            ELSE 0
        END * {POINT // 2} / (m.players - 1)) AS earned,
        SUM(CASE WHEN other.number = (own.number + 1) %% m.players THEN 1 ELSE 0 END) AS played,
        SUM(CASE WHEN other.number = (own.number + 1) %% m.players THEN own.total ELSE 0 END)
            AS cards
    FROM games_match m
    JOIN games_seat own ON own.match_id = m.id
    JOIN games_seat other ON other.match_id = m.id AND other.number <> own.number
    WHERE m.club_id = %s AND m.status = 'finished' AND m.finished_at >= %s
        AND COALESCE(own.alias, own.user_id) IS NOT NULL
    GROUP BY 1, 2
), score AS MATERIALIZED (
    SELECT player, SUM(earned) AS earned FROM pair GROUP BY player
), merit AS (
    SELECT pair.player, SUM(pair.earned) AS earned, SUM(pair.played) AS played,
        COALESCE(SUM(met.earned), 0) AS opponents, SUM(pair.cards) AS cards
    FROM pair LEFT JOIN score met ON met.player = pair.opponent
    GROUP BY pair.player
)
SELECT RANK() OVER (ORDER BY earned DESC, opponents DESC, cards DESC), player,
    CAST(earned AS integer), CAST(played AS integer), CAST(opponents AS integer),
    CAST(cards AS integer)
FROM merit ORDER BY 1, 2
"""  # noqa: S608


def table(club_id: UUID, since: datetime | None = None) -> list[Row[UUID]]:
    """The standings from the matches that finished at or after `since`, best first.

    A player is a user's id, or the alias of someone erased.
    """
    start = connection.ops.adapt_datetimefield_value(since or EVER)
    with connection.cursor() as cursor:
        cursor.execute(_TABLE, [*FORFEITED, club_id.hex, start])
        return [
            Row(
                rank,
                UUID(str(player)),
                int(earned) / POINT,
                int(played),
                int(met) / POINT,
                int(cards),
            )
            for rank, player, earned, played, met, cards in cursor.fetchall()
        ]
