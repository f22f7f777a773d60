"""Running out of time, and being given more."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import presence
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import access
from games.engine import endings, rules
from games.engine.events import DeadlineMoved, MatchAborted
from games.engine.settings import MAX_TURN_SECONDS
from games.services import time_owed
from games.services.advance import advance, stand_in_move
from games.store import log, outages
from games.store.log import MatchId
from games.store.table import Table


def time_out(match_id: MatchId, as_of: datetime, *, unless_set_back: bool = False) -> None:
    """Acts on a match that was due by `as_of`, unless it has moved on or is owed time.

    With `unless_set_back`, nothing is kept if the clock has meanwhile gone back behind `as_of`.
    """
    with log.locked(match_id) as table:
        if not table.is_due(as_of):  # the player moved while this task waited
            return
        if table.state.status == "waiting":
            if table.is_due(as_of - outages.time_down_since(table.position.since)):
                advance(table, [MatchAborted("expired")])
        else:
            advance(table, time_owed.owed(table, timezone.now()))
            if table.is_due(as_of):
                absent = table.seats[rules.require_active(table.state).to_move].user
                advance(table, endings.miss_turn(table.state, stand_in_move(table.state)))
                if absent:
                    presence.mark_vanished(absent)
        if unless_set_back and timezone.now() < as_of:
            transaction.set_rollback(True)


def give_time(user: User, match_id: MatchId, seconds: int | None, turn: int | None) -> Table:
    """Gives the player to move more time, as another player's gift: by default a whole turn."""
    with log.locked(match_id) as table:
        state, seat = table.state, access.own_seat(table, user)
        access.require_no_tournament(table)
        rules.require_turn(state, state.turn if turn is None else turn)
        if seat == state.to_move or state.seats[seat].status != "playing":
            raise Refusal("forbidden", _("Only another player can give the one to move more time."))
        seconds = seconds or state.settings.turn_seconds
        if seconds > (left := MAX_TURN_SECONDS - state.time_given("more_time")):
            message = _("This turn can get %(left)d more seconds at most.") % {"left": left}
            raise invalid("seconds", "max_value", message)
        advance(table, [DeadlineMoved("more_time", seconds, seat)])
    return table
