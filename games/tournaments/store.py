"""Locking and changing a tournament's row. Lock it before any match or user."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.background import nudge
from accounts.lib.errors import Refusal
from games.services.advance import TOURNAMENTS
from games.tournaments.models import Tournament

TournamentId = UUID | str


def no_such_tournament() -> Refusal:
    """The refusal both for a tournament that does not exist and for one that may not be seen."""
    return Refusal("not_found", _("There is no such tournament, or you may not see it."))


@contextmanager
def locked(tournament_id: TournamentId) -> Iterator[Tournament]:
    with transaction.atomic():
        rows = Tournament.objects.select_for_update(no_key=True).filter(pk=tournament_id)
        if (tournament := rows.first()) is None:
            raise no_such_tournament()
        yield tournament


def change(tournament: Tournament, **columns: object) -> None:
    """Stores `columns` of a locked tournament, with an `updated_at` that it has never had."""
    columns["updated_at"] = max(timezone.now(), tournament.updated_at + timedelta.resolution)
    for name, value in columns.items():
        setattr(tournament, name, value)
    tournament.save(update_fields=list(columns))
    if columns.get("has_work"):
        nudge(TOURNAMENTS)
