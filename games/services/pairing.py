"""Getting a match without setting one up: a rematch, and "find me a match"."""

from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from django.conf import settings as site
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games import access, meeting_policy, selectors
from games.engine.errors import MatchNotFinished, RuleError
from games.engine.payloads import Json
from games.engine.settings import LONG_TURN_SECONDS, Settings
from games.models import LONG_TURNS, Match
from games.notifications import outbox
from games.ratings import weekly_limit
from games.services import creation, invitations, lobby
from games.store import index, locks, log
from games.store.broken_matches import skipped_if_broken
from games.store.log import MatchId
from games.store.table import Table

CANDIDATES = 20
QUICK_TURN_SECONDS = 600
PACES = {"quick": ~LONG_TURNS, "slow": LONG_TURNS}


def rematch(user: User, match_id: MatchId, entropy: str = "") -> UUID:
    """Creates the rematch and invites the others, or, if it exists, takes a seat in it.

    One that was aborted is replaced by a new one.
    """
    with log.locked(match_id) as table:
        access.own_seat(table, user)
        if not table.state.is_over:
            raise MatchNotFinished(_("A rematch can be asked for once this match is over."))
        rematch_id = table.match.rematch_id
        if rematch_id is None or Match.objects.filter(pk=rematch_id, status="aborted").exists():
            index.touch(table.match, rematch=(new := _open_rematch(table, user, entropy)))
            return new.id
    with log.locked(rematch_id) as again:
        if again.state.status != "aborted":
            # One who declined may think again, while there is a free seat.
            if user.is_bot and again.seat_of(user) is None:
                meeting_policy.require_may_walk_in(again, user)
            if again.seat_of(user) is None or again.state.status == "waiting":
                lobby.sit(again, user, entropy)
            return rematch_id
    return rematch(user, match_id, entropy)  # it was called off between the two locks


def _open_rematch(table: Table, user: User, entropy: str) -> Match:
    """Creates a match as like the last as the site allows, and invites the others.

    It stays in the last one's club as long as all its players are members.
    """
    others = [seat.user for seat in table.seats if seat.user and seat.user != user]
    if meeting_policy.are_all_withheld(others):
        raise Refusal("forbidden", _("Nobody from this match can play again for now."))
    if user.is_bot and not all(other.is_bot for other in others):
        raise Refusal("forbidden", _("A bot cannot invite people. They invite it."))
    state = table.state
    bots = [seat.bot for seat in state.seats if seat.bot]
    turn_seconds = max(state.settings.turn_seconds, site.MIN_TURN_SECONDS)
    settings = replace(state.settings, first_seat=None, turn_seconds=turn_seconds)
    was_to_be_rated = settings.rated or state.unrated_reason is not None
    settings = replace(settings, rated=was_to_be_rated and creation.may_be_rated(settings, bots))
    has_outsider = any(meeting_policy.is_outsider(table.match, each) for each in [user, *others])
    club = None if has_outsider else table.match.club_id
    again = creation.create(user, settings, entropy, bots, club=club)
    for other in others:
        if meeting_policy.may_be_invited(again, other):
            invitations.reserve(again, other)
    outbox.rematch_offered(again, others)
    return again.match


@transaction.atomic
def find(user: User, wishes: Json, entropy: str = "", *, pace: str = "") -> UUID:
    """Joins the oldest public match that fits `wishes` and `pace`, or waits in one.

    What is not wished for may be anything. `pace` is one of `PACES`, or empty for any.
    """
    chosen: Json = {"turn_seconds": _turn_at(pace), **wishes, "visibility": "public"}
    creation.check_settings(settings := Settings(**chosen))
    locks.one_at_a_time("find")  # or two who ask together would each open a match
    fitting = offers(user, wishes, pace).prefetch_related(None).values_list("id", flat=True)
    if waiting_in := fitting.filter(seats__user=user, seats__status="playing").first():
        return waiting_in
    candidates = list(fitting[:CANDIDATES])
    unrated = _unrated_with(user, candidates) if settings.rated else set()
    for match_id in (each for each in candidates if each not in unrated):
        # It may have filled meanwhile, or will not have them.
        with skipped_if_broken(), suppress(RuleError, Refusal):
            return lobby.join(user, match_id, entropy=entropy).match.id
    return creation.create(user, settings, entropy).match.id


def _unrated_with(user: User, match_ids: list[UUID]) -> set[UUID]:
    matches = selectors.with_seats(Match.objects.filter(pk__in=match_ids))
    return weekly_limit.will_be_unrated(user, [selectors.summary(each, user) for each in matches])


def offers(user: User, wishes: Json, pace: str = "") -> QuerySet[Match]:
    """Lists the matches that `find` chooses from, so that a lobby can show the very same."""
    return selectors.lobby(user, **wishes).filter(PACES.get(pace, Q()))


def _turn_at(pace: str) -> int:
    """Gives the seconds for a turn in a match that `find` has to open."""
    if pace != "quick":
        return creation.usual_turn()
    if site.MIN_TURN_SECONDS >= LONG_TURN_SECONDS:
        raise invalid("pace", "unfit", _("This server has no turns of under 12 hours."))
    return int(max(QUICK_TURN_SECONDS, site.MIN_TURN_SECONDS))
