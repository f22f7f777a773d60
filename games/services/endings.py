"""Ending a match early: resigning, and aborting by agreement."""

from accounts.models import User
from games import access
from games.engine import endings
from games.services.advance import advance
from games.store import log
from games.store.log import MatchId
from games.store.table import Table


def resign(user: User, match_id: MatchId) -> Table:
    with log.locked(match_id) as table:
        advance(table, endings.forfeit(table.state, access.own_seat(table, user), "resigned"))
    return table


def offer_abort(user: User, match_id: MatchId) -> Table:
    with log.locked(match_id) as table:
        seat = access.own_seat(table, user)
        access.require_no_tournament(table)
        advance(table, endings.offer_abort(table.state, seat))
    return table


def withdraw_abort(user: User, match_id: MatchId) -> Table:
    with log.locked(match_id) as table:
        advance(table, endings.withdraw_abort(table.state, access.own_seat(table, user)))
    return table


def decline_abort(user: User, match_id: MatchId) -> Table:
    with log.locked(match_id) as table:
        advance(table, endings.decline_abort(table.state, access.own_seat(table, user)))
    return table
