"""Renaming or cancelling a tournament, and opening the site's own league."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from accounts.lib.errors import Refusal
from accounts.models import User
from games.engine.settings import Settings
from games.tournaments import creation, lengths, services
from games.tournaments.models import LIVE, SWISS, Tournament
from games.tournaments.store import no_such_tournament
from kariba_site.moderation import audit, conflicts, staff

LEAGUE_ROUNDS = 3  # of a week each. With the week between seasons, that is a month.


@transaction.atomic
def rename(by: User, tournament_id: UUID, reason: str, name: str = "") -> None:
    """Gives all its seasons the `name`, or else a neutral one."""
    _record(by, _find(tournament_id), "rename_tournament", reason)
    services.rename(tournament_id, name)


@transaction.atomic
def cancel(by: User, tournament_id: UUID, reason: str) -> None:
    """Cancels it and aborts its running matches, rated ones too."""
    tournament = _find(tournament_id)
    if tournament.status not in LIVE:
        raise Refusal("tournament_over", "This tournament is over.")
    _record(by, tournament, "cancel_tournament", reason)
    services.cancel_by_moderator(tournament_id)


@transaction.atomic
def open_league(by: User, name: str, days: int, reason: str) -> Tournament:
    """Opens a public monthly league that has no organiser, to start in so many `days`."""
    if not by.is_superuser:
        raise Refusal("forbidden", "Only an operator opens the site's league.")
    league = creation.create(
        None,
        name,
        SWISS,
        rounds=LEAGUE_ROUNDS,
        match=Settings(visibility="public"),
        round_seconds=lengths.ROUND_SECONDS["week"],
        visibility="public",
        starts_at=timezone.now() + timedelta(days=days),
        repeat=True,
    )
    audit.record(by, "open_league", reason, target=league.id)
    return league


def _find(tournament_id: UUID) -> Tournament:
    if (found := Tournament.objects.filter(pk=tournament_id).first()) is None:
        raise no_such_tournament()
    return found


def _record(by: User, tournament: Tournament, action: str, reason: str) -> None:
    staff.refuse_if(staff.tournament_objection(by, tournament))
    audit.record(
        by,
        action,
        reason,
        about=tournament.organiser_id,
        club_id=tournament.club_id,
        target=tournament.id,
        conflict=conflicts.with_tournament(by, tournament),
    )
