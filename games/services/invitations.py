"""Inviting by name or link, and withdrawing it. Guests answer with `lobby.join` or `leave`."""

from typing import NoReturn

from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import invalid
from accounts.models import User
from games import access, meeting_policy
from games.engine import rules
from games.models import Departure
from games.services import lobby, offer_caps
from games.services.advance import advance
from games.store import index, join_codes, log
from games.store.log import MatchId
from games.store.table import Table


def invite(user: User, match_id: MatchId, username: str) -> Table:
    with log.locked(match_id) as table:
        access.require_host(table, user)
        guest = guest_named(username, "username", user)
        if table.seat_of(guest) is None:
            reserve(table, guest, "username")
    return table


def remove(user: User, match_id: MatchId, username: str) -> Table:
    """Frees a guest's or player's seat. It goes by name, so a retry spares the next to sit."""
    with log.locked(match_id) as table:
        access.require_host(table, user)
        named = User.objects.named(username)
        if named is None or not (
            table.match.departures.filter(user=named).exists()
            or meeting_policy.has_met(user, named)
        ):
            refuse_name(username, "username")
        seat = table.seat_of(named)
        if seat == rules.CREATOR:
            raise invalid("username", "creator", _("To call the match off, leave it."))
        if seat is not None:
            lobby.vacate(table, seat, removed=table.state.seats[seat].status == "playing", by=user)
    return table


def replace_code(user: User, match_id: MatchId) -> Table:
    with log.locked(match_id) as table:
        access.require_host(table, user)
        rules.require_waiting(table.state)
        index.touch(table.match, join_code=join_codes.unused())
    return table


def reserve(table: Table, guest: User, field: str = "invite") -> None:
    """Keeps the lowest free seat for the guest, even one who was removed before."""
    if objection := meeting_policy.bot_objection(table, guest):
        raise invalid(field, "unavailable", objection)
    if not meeting_policy.fits_in(table, guest):
        raise invalid(field, "unavailable", _why_no_fit(table, guest))
    if not meeting_policy.may_be_invited(table, guest):
        message = _("%(name)s cannot be invited to this match.") % {"name": guest.username}
        raise invalid(field, "unavailable", message)
    if table.state.status != "aborted":  # which `free_seat` tells as "not active"
        rules.require_waiting(table.state)
    seat = rules.free_seat(table.state)
    Departure.objects.filter(match=table.match, user=guest).delete()
    index.save_changes(table.seats[seat], {"user": guest})
    advance(table, rules.invite(seat))
    offer_caps.check_invitations(table, field)


def _why_no_fit(table: Table, guest: User) -> str:
    """Says why the rule for children refuses a guest. It names no child but the host's own."""
    names = {"name": guest.username}
    if pair := meeting_policy.hosts_child_and_stranger(table, guest):
        message = _(
            "%(name)s cannot be invited, because %(child)s and %(other)s are not friends yet. "
            "You can see to that on the Family page."
        )
        return message % (names | {"child": pair[0].username, "other": pair[1].username})
    message = _(
        "%(name)s cannot be invited. A child plays only private, unrated matches, "
        "where everyone is its friend or in one of its clubs."
    )
    return message % names


def guest_named(username: str, field: str, host: User | None = None) -> User:
    """Finds a guest. A child is found only by a `host` who may meet it, and finds only such."""
    guest = User.objects.named(username)
    if guest is None or not guest.is_active:
        refuse_name(username, field)
    if not (meeting_policy.may_meet(host, guest) if host else not guest.is_child):
        refuse_name(username, field)
    return guest


def refuse_name(username: str, field: str) -> NoReturn:
    checks.text(field, username, 150)  # before it is quoted
    raise invalid(field, "unknown", _("Nobody is called %(name)s.") % {"name": username})
