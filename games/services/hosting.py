"""What the creator can do until the match starts."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import access
from games.engine import rules
from games.services import lobby
from games.services.advance import advance
from games.store import index, join_codes, log
from games.store.log import MatchId
from games.store.table import Table


def invite(user: User, match_id: MatchId, username: str) -> Table:
    with _hosted(user, match_id) as table:
        guest = lobby.guest_named(username, "username")
        if table.seat_of(guest) is None:
            lobby.reserve(table, guest, "username")
    return table


def remove(user: User, match_id: MatchId, username: str) -> Table:
    """By name and not by seat, so that a retry cannot remove the next one to sit there."""
    with _hosted(user, match_id) as table:
        seat = table.seat_of(User.objects.named(username) or lobby.nobody(username, "username"))
        if seat == rules.CREATOR:
            raise invalid("username", "creator", _("To call the match off, leave it."))
        if seat is not None:
            lobby.vacate(table, seat, removed=table.state.seats[seat].status == "playing")
    return table


def fill_with_bots(user: User, match_id: MatchId, level: str) -> Table:
    with _hosted(user, match_id) as table:
        if table.state.settings.rated:
            raise invalid("level", "rated", _("A rated match has no bots."))
        for seat in table.state.seats_that_are("open"):
            advance(table, rules.join(table.state, seat, bot=level))
    return table


def replace_code(user: User, match_id: MatchId) -> Table:
    with _hosted(user, match_id) as table:
        rules.require_waiting(table.state)
        index.touch(table.match, join_code=join_codes.unused())
    return table


@contextmanager
def _hosted(user: User, match_id: MatchId) -> Iterator[Table]:
    with log.locked(match_id) as table:
        if access.own_seat(table, user) != rules.CREATOR:
            raise Refusal("forbidden", _("Only the match's creator can do this."))
        yield table
