"""What players, organisers and moderators do to a tournament. `creation` opens one.

What reaches into matches is committed first. A request then does a few seconds of it, and the sweep
does the rest.
"""

import time
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games.engine.shuffle import MAX_ENTROPY_LENGTH
from games.store import join_codes
from games.tournaments import access, notices, rounds, store
from games.tournaments.models import LIVE, MAX_NAME_LENGTH, MAX_PLAYERS, Entry, Tournament
from games.tournaments.store import TournamentId

MAX_ENTERED = 50  # tournaments that are open or running, for one player
REQUEST_SECONDS = 3


def join(user: User, tournament_id: TournamentId, code: str = "", entropy: str = "") -> Tournament:
    """Enters the user. A private tournament needs its `code`, or an invitation to its season."""
    checks.exact_text("entropy", entropy, MAX_ENTROPY_LENGTH)
    with store.locked(tournament_id) as tournament:
        if not _code_opens(tournament, user, code):
            access.require_visible(tournament, user)
        entry = tournament.entries.filter(user=user).first()
        if entry and entry.status == "playing":
            return tournament
        _require_open(tournament)
        if (entry and entry.status == "removed") or not access.is_offered(tournament):
            raise Refusal("forbidden", _("You cannot join this tournament."))
        _require_room(tournament, User.objects.locked(user))
        joined = {"status": "playing", "entropy": entropy, "joined_at": timezone.now()}
        Entry.objects.update_or_create(tournament=tournament, user=user, defaults=joined)
        notices.close_invitations(tournament, user)
        store.change(tournament)
    return tournament


def leave(user: User, tournament_id: TournamentId) -> Tournament:
    """Gives up a place or an invitation. After the start, it resigns the user's running matches."""
    with store.locked(tournament_id) as tournament:
        access.require_visible(tournament, user)
        _withdraw(tournament, user)
    return _end_seats(tournament)


def start(user: User, tournament_id: TournamentId) -> Tournament:
    """Starts the organiser's tournament now. Asking again changes nothing."""
    with store.locked(tournament_id) as tournament:
        access.require_organiser(tournament, user)
        if tournament.status != "running":
            _require_open(tournament)
            if not rounds.begin(tournament, timezone.now()):
                detail = _("It takes %(count)d players to fill one table.")
                raise Refusal("too_few_players", detail % {"count": tournament.settings.players})
    rounds.start_matches(tournament_id, time.monotonic() + REQUEST_SECONDS)
    tournament.refresh_from_db()
    return tournament


def cancel(user: User, tournament_id: TournamentId) -> Tournament:
    """Cancels the organiser's tournament, which also ends a league. Rated matches play on."""
    with store.locked(tournament_id) as tournament:
        access.require_organiser(tournament, user)
        _cancel(tournament, "organiser", user)
    return _end_seats(tournament)


def remove(user: User, tournament_id: TournamentId, username: str) -> Tournament:
    """Takes a player out of the organiser's tournament, and of its later seasons.

    They forfeit their running matches, but for rated ones, which play on.
    """
    with store.locked(tournament_id) as tournament:
        access.require_organiser(tournament, user)
        _require_live(tournament)
        player = User.objects.named(username)
        entry = tournament.entries.filter(user=player).first() if player else None
        if entry is None:
            raise invalid("username", "not_entered", _("Nobody of that name is in the tournament."))
        if player == user:
            raise invalid("username", "yourself", _("To take yourself out, leave the tournament."))
        if entry.status == "playing":
            notices.tell(tournament, "tournament_removed", {entry.user_id: {}})
        notices.close_invitations(tournament, player)
        if entry.status not in ("removed", "left"):
            tournament.entries.filter(pk=entry.pk).update(status="removed")
            store.change(tournament, has_work=True)
    return _end_seats(tournament)


def cancel_by_moderator(tournament_id: TournamentId) -> Tournament:
    """Cancels any tournament. It may run in a transaction: the sweep aborts all its matches."""
    with store.locked(tournament_id) as tournament:
        _cancel(tournament, "moderator")
    return tournament


def rename(tournament_id: TournamentId, name: str = "") -> Tournament:
    """Gives a tournament, in all its seasons, a moderator's name for it, or else a neutral one.

    The organiser of its latest season is told, and while that lasts so are its players.
    """
    name = checks.text("name", name, MAX_NAME_LENGTH, required=False)
    series = Tournament.objects.filter(pk=tournament_id).values("series")
    with transaction.atomic():
        seasons = Tournament.objects.filter(series__in=series).order_by("season")
        list(seasons.select_for_update(no_key=True))  # then one that opened meanwhile shows too
        renamed = list(seasons.select_for_update(no_key=True))
        for season in renamed:
            store.change(season, name=name, name_by=None)
        if renamed:
            _tell_of_name(renamed[-1])
        with store.locked(tournament_id) as tournament:
            return tournament


def member_left(club_id: UUID, user: User) -> None:
    """Takes someone who has left a club out of its open tournaments.

    In a running one their matches go on, and they are paired only while they are a member.
    """
    entered = user.tournament_entries.filter(tournament__club=club_id, tournament__status="open")
    organised = user.organised.filter(club=club_id, status__in=LIVE)
    ids = entered.values_list("tournament", flat=True).union(organised.values_list("id", flat=True))
    for tournament_id in list(ids):
        with store.locked(tournament_id) as tournament:
            if tournament.status == "open":
                _withdraw(tournament, user)
            if tournament.organiser_id == user.id:  # the club's organisers still run it
                store.change(tournament, organiser=None)


def club_closed(club_id: UUID) -> None:
    """Cancels the club's tournaments. Their matches go on, as the club's others do."""
    live = Tournament.objects.filter(club=club_id, status__in=LIVE)
    while tournament_id := live.values_list("id", flat=True).first():
        with store.locked(tournament_id) as tournament:
            if tournament.status in LIVE:
                rounds.cancel(tournament, "club_closed")


def erase(user: User, stop_at: float) -> bool:
    """Takes a closed account out of its tournaments. Says whether it got through all.

    Its results stay with no name, so that nobody else's standing changes.
    """
    ids = user.tournament_entries.values_list("tournament", flat=True).union(
        user.organised.values_list("id", flat=True),
        Tournament.objects.filter(name_by=user).values_list("id", flat=True),
    )
    for tournament_id in list(ids):
        with store.locked(tournament_id) as tournament:
            _withdraw(tournament, user)
            tournament.entries.filter(user=user, number=None).delete()
            tournament.entries.filter(user=user).update(user=None, entropy="")
            _forget_organiser(tournament, user)
        if time.monotonic() > stop_at:
            return False
    return True


def _tell_of_name(tournament: Tournament) -> None:
    playing = tournament.entries.filter(status="playing", tournament__status__in=LIVE)
    players = playing.values_list("user", flat=True)
    told = notices.with_organiser(tournament, {each: {} for each in players}, {})
    notices.tell(tournament, "tournament_renamed", told)


def _forget_organiser(tournament: Tournament, user: User) -> None:
    """The name was their words, and goes too. What only they could start is cancelled."""
    gone: dict[str, object] = {"name": "", "name_by": None} if tournament.name_by == user else {}
    is_theirs = tournament.organiser_id == user.id
    store.change(tournament, **gone, **({"organiser": None} if is_theirs else {}))
    if is_theirs and tournament.status == "open" and not (tournament.starts_at or tournament.club):
        rounds.cancel(tournament, "abandoned")


def _withdraw(tournament: Tournament, user: User) -> None:
    entry = tournament.entries.filter(user=user, status__in=("invited", "playing"))
    if tournament.status == "open" and entry.delete()[0]:
        notices.close_invitations(tournament, user)
        store.change(tournament)
    elif tournament.status == "running" and entry.update(status="left"):
        store.change(tournament, has_work=True)


def _cancel(tournament: Tournament, reason: str, by: User | None = None) -> None:
    if tournament.status != "cancelled":
        _require_live(tournament)
        rounds.cancel(tournament, reason, by)


def _end_seats(tournament: Tournament) -> Tournament:
    if tournament.round:
        rounds.end_seats(tournament, time.monotonic() + REQUEST_SECONDS)
    return tournament


def _code_opens(tournament: Tournament, user: User, code: str) -> bool:
    is_for_strangers = tournament.visibility != "club" and access.is_offered(tournament)
    return is_for_strangers and not user.is_child and join_codes.same(code, tournament.join_code)


def _require_live(tournament: Tournament) -> None:
    if tournament.status not in LIVE:
        raise Refusal("tournament_over", _("This tournament is over."))


def _require_open(tournament: Tournament) -> None:
    _require_live(tournament)
    if tournament.status != "open":
        raise Refusal("tournament_started", _("This tournament has started."))


def _require_room(tournament: Tournament, user: User) -> None:
    if objection := access.objection(tournament, user):
        raise Refusal("forbidden", objection)
    if tournament.entries.filter(status="playing").count() >= MAX_PLAYERS[tournament.format]:
        raise Refusal("tournament_full", _("This tournament is full."))
    entered = user.tournament_entries.filter(status="playing", tournament__status__in=LIVE)
    if entered.count() >= MAX_ENTERED:
        message = _("You may be in %(most)d tournaments at a time. Leave one first.")
        raise Refusal("forbidden", message % {"most": MAX_ENTERED})
