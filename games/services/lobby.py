"""Before the start: creating a match, sitting down and getting up."""

import secrets
from collections.abc import Sequence

from django.db import transaction

from accounts.models import User
from games import access, codes, index, log
from games.engine import rules
from games.engine.settings import Settings
from games.engine.shuffle import SECRET_BYTES
from games.log import MatchId
from games.models import Match
from games.services.advance import advance
from games.table import Table


@transaction.atomic
def create(user: User, settings: Settings, entropy: str = "", bots: Sequence[str] = ()) -> Table:
    game_secrets = [secrets.token_hex(SECRET_BYTES) for _ in range(settings.games)]
    created = rules.create(settings, game_secrets, lot=secrets.randbelow(settings.players))
    table = log.begin(Match(join_code=codes.unused()), created)
    _sit(table, user, rules.CREATOR, entropy)
    for seat, level in enumerate(bots, settings.players - len(bots)):
        advance(table, rules.join(table.state, seat, bot=level))
    return table


def join(user: User, match_id: MatchId, code: str = "", entropy: str = "") -> Table:
    with log.locked(match_id) as table:
        if not codes.opens(table.match, code):
            access.viewer_seat(table, user)
        if table.seat_of(user) is None:
            _sit(table, user, rules.free_seat(table.state), entropy)
    return table


def leave(user: User, match_id: MatchId) -> Table:
    with log.locked(match_id) as table:
        seat = access.viewer_seat(table, user)
        if seat is not None and table.state.status != "aborted":
            events = rules.leave(table.state, seat)
            if seat != rules.CREATOR:
                index.save_changes(table.seats[seat], {"user": None})
            advance(table, events)
    return table


def _sit(table: Table, user: User, seat: int, entropy: str) -> None:
    events = rules.join(table.state, seat, entropy)
    index.save_changes(table.seats[seat], {"user": user})
    advance(table, events)
