"""Before the start: creating a match, sitting down and getting up."""

import secrets
from collections.abc import Sequence
from typing import NoReturn

from django.conf import settings as site
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import blocks
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import access
from games.chat import services as chat
from games.engine import rules
from games.engine.errors import MatchFull
from games.engine.settings import Settings
from games.engine.shuffle import SECRET_BYTES
from games.models import Departure, Match
from games.services.advance import advance
from games.store import index, join_codes, log
from games.store.log import MatchId
from games.store.table import Table


def usual_turn() -> int:
    """The seconds for a turn if none are asked for. A site's least may be above the usual."""
    return max(Settings().turn_seconds, site.MIN_TURN_SECONDS)


@transaction.atomic
def create(
    user: User,
    settings: Settings,
    entropy: str = "",
    bots: Sequence[str] = (),
    invite: Sequence[str] = (),
) -> Table:
    game_secrets = [secrets.token_hex(SECRET_BYTES) for _game in range(settings.games)]
    created = rules.create(settings, game_secrets, lot=secrets.randbelow(settings.players))
    table = log.begin(Match(join_code=join_codes.unused()), created)
    index.save_changes(table.seats[rules.CREATOR], {"user": user})
    advance(table, rules.join(table.state, rules.CREATOR, entropy))
    for seat, level in enumerate(bots, settings.players - len(bots)):
        advance(table, rules.join(table.state, seat, bot=level))
    for guest in (guest_named(name, "invite") for name in invite):
        if table.seat_of(guest) is not None:
            message = _("%(name)s has a seat already.") % {"name": guest.username}
            raise invalid("invite", "seated", message)
        reserve(table, guest)
    return table


def guest_named(username: str, field: str) -> User:
    guest = User.objects.named(username)
    return guest if guest and guest.is_active else nobody(username, field)


def nobody(username: str, field: str) -> NoReturn:
    raise invalid(field, "unknown", _("Nobody is called %(name)s.") % {"name": username})


def join(user: User, match_id: MatchId, code: str = "", entropy: str = "") -> Table:
    with log.locked(match_id) as table:
        if not join_codes.opens(table.match, code):
            access.viewer_seat(table, user)
        sit(table, user, entropy)
    return table


def leave(user: User, match_id: MatchId) -> Table:
    with log.locked(match_id) as table:
        seat = access.viewer_seat(table, user)
        if seat is not None and table.state.status != "aborted":
            vacate(table, seat)
    return table


def sit(table: Table, user: User, entropy: str) -> None:
    """In the seat that is reserved for them, or else the lowest free one."""
    seat = table.seat_of(user)
    if seat is None:
        seat = rules.free_seat(table.state)
        was_removed = Departure.objects.filter(match=table.match, user=user, removed=True).exists()
        if was_removed or is_blocked_at(table, user):
            raise Refusal("forbidden", _("You cannot join this match."))
        _give_seat(table, seat, user)
    elif table.state.seats[seat].status != "invited":
        return
    elif is_blocked_at(table, user):  # the block raced the invitation
        raise Refusal("forbidden", _("You cannot join this match."))
    advance(table, rules.join(table.state, seat, entropy))
    if table.match.messages.exists():
        chat.recount(table)


def reserve(table: Table, guest: User, field: str = "invite") -> None:
    if is_blocked_at(table, guest):
        message = _("%(name)s cannot be invited to this match.") % {"name": guest.username}
        raise invalid(field, "unavailable", message)
    try:
        seat = rules.free_seat(table.state)
    except MatchFull:
        rules.require_waiting(table.state)
        raise
    _give_seat(table, seat, guest)
    advance(table, rules.invite(seat))


def vacate(table: Table, seat: int, *, removed: bool = False) -> None:
    events = rules.leave(table.state, seat)
    row = table.seats[seat]
    if seat != rules.CREATOR and (user := row.user):
        seq, now = table.position.last.seq + 1, timezone.now()
        Departure.objects.create(match=table.match, user=user, seq=seq, at=now, removed=removed)
        index.save_changes(row, {"user": None, "seen_seq": 0, "unread_messages": 0})
    advance(table, events)


def is_blocked_at(table: Table, user: User) -> bool:
    return blocks.stands_between(user, (seat.user_id for seat in table.seats))


def _give_seat(table: Table, seat: int, user: User) -> None:
    Departure.objects.filter(match=table.match, user=user).delete()
    index.save_changes(table.seats[seat], {"user": user})
