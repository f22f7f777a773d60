"""Creating a match, with a host or in a tournament, and checking its settings."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import get_args
from uuid import UUID

from django.conf import settings as site
from django.db import transaction
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import club_access, meeting_policy
from games.club_access import ClubId
from games.engine import clock, rules
from games.engine import settings as limits
from games.engine.settings import Settings
from games.engine.shuffle import SECRET_BYTES
from games.models import Match
from games.services import invitations, lobby, offer_caps
from games.store import join_codes, log
from games.store.table import Table


def usual_turn() -> int:
    """Gives the seconds for a turn if none are asked for: two days, or the site's least."""
    return max(Settings().turn_seconds, site.MIN_TURN_SECONDS)


@transaction.atomic
def create(
    user: User,
    settings: Settings,
    entropy: str = "",
    bots: Sequence[str] = (),
    invite: Sequence[str] = (),
    club: ClubId | None = None,
) -> Table:
    """Creates a match that `user` hosts from seat 0. The bots take the last seats.

    A match in a `club` is for its members alone, so it is private whatever `settings` say.
    """
    if club is not None:
        club_access.require_member(user, club)
        settings = replace(settings, visibility="private")
    check_settings(settings, bots, invite)
    if user.is_child and not meeting_policy.suits_children(settings):
        raise Refusal("forbidden", _("A child plays no public or rated matches."))
    if settings.rated and User.objects.locked(user).is_bot:
        raise invalid("rated", "unfit", _("A rated match has no bots."))
    match = Match(club_id=None if club is None else UUID(str(club)))
    table = _store(match, settings, {user: entropy}, lot=secrets.randbelow(settings.players))
    lobby.seat_bots(table, dict(enumerate(bots, settings.players - len(bots))), "bots")
    for guest in (invitations.guest_named(name, "invite", user) for name in invite):
        if table.seat_of(guest) is not None:
            message = _("%(name)s has a seat already.") % {"name": guest.username}
            raise invalid("invite", "seated", message)
        invitations.reserve(table, guest)
    offer_caps.check_offers(table)
    return table


@transaction.atomic
def create_paired(
    settings: Settings,
    players: Mapping[User, str],
    *,
    tournament_id: UUID,
    round_number: int,
    club_id: UUID | None,
) -> Table:
    """Creates and starts a tournament's match. `players` has their entropy, in seat order.

    It has no host, and seat 0 moves first. They did not choose one another, so a block is no bar.
    The settings were checked when the tournament was made, and its last day rests on them.
    """
    match = Match(tournament_id=tournament_id, round=round_number, club_id=club_id)
    return _store(match, settings, players, lot=0)


def check_settings(
    settings: Settings, bots: Sequence[str] = (), invite: Sequence[str] = ()
) -> None:
    """Refuses a match that is not allowed, and names the field at fault."""
    checks.between("players", settings.players, limits.MIN_PLAYERS, limits.MAX_PLAYERS)
    checks.between("games", settings.games, 1, limits.MAX_GAMES)
    checks.choice("variant", settings.variant, get_args(limits.Variant))
    checks.choice("on_timeout", settings.on_timeout, get_args(limits.OnTimeout))
    checks.choice("visibility", settings.visibility, get_args(limits.Visibility))
    if len(bots) + len(invite) >= settings.players:
        message = _("There are too few seats for so many bots and guests.")
        raise invalid("invite" if invite else "bots", "too_many", message)
    checks.between("first_seat", settings.first_seat or 0, 0, settings.players - 1)
    checks.between(
        "turn_seconds", settings.turn_seconds, site.MIN_TURN_SECONDS, limits.MAX_TURN_SECONDS
    )
    checks.between("reserve_seconds", settings.reserve_seconds, 0, limits.MAX_RESERVE_SECONDS)
    for pause in settings.pauses:
        checks.choice("pauses", pause, get_args(limits.Pause))
    if settings.rated and not may_be_rated(settings, bots):
        message = _(
            "A rated match has no bots, a first seat by lot, and turns of 12 hours or more."
        )
        if settings.reserve_seconds:
            message += " " + _("The reserve counts towards that if a turn has an hour or more.")
        raise invalid("rated", "unfit", message)


def may_be_rated(settings: Settings, bots: Sequence[str]) -> bool:
    is_slow = clock.has_long_turns(settings)
    return is_slow and not bots and settings.first_seat is None


def _store(match: Match, settings: Settings, players: Mapping[User, str], lot: int) -> Table:
    """Stores a new match, with `players` in its first seats."""
    game_secrets = [secrets.token_hex(SECRET_BYTES) for _game in range(settings.games)]
    for user in players:
        if not meeting_policy.may_play(user) or (user.is_bot and settings.rated):
            raise invalid(
                "players", "unavailable", _("%(name)s cannot play.") % {"name": user.username}
            )
    match.join_code = join_codes.unused()
    holders = [lobby.holder(user, settings) for user in players]
    table = log.begin(match, rules.create(settings, game_secrets, lot), holders)
    lobby.join_seats(table, dict(enumerate(players.values())))
    return table
