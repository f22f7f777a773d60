"""Locking and changing a tournament's rows. Lock it before any match or user."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import compiled
from accounts.lib.background import nudge
from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import Refusal
from games.engine.payloads import Json
from games.services.advance import TOURNAMENTS
from games.tournaments.models import Pairing, Tournament

TournamentId = UUID | str

INSERT_BATCH, UPDATE_BATCH = 50, 10

# This runs for each match that a rated round starts.
_ID = Argument(0, Tournament, "id")
_LOCKED = Query(Tournament.objects.select_for_update(no_key=True).filter(pk=_ID))


def no_such_tournament() -> Refusal:
    """The refusal both for a tournament that does not exist and for one that may not be seen."""
    return Refusal("not_found", _("There is no such tournament, or you may not see it."))


@contextmanager
def locked(tournament_id: TournamentId) -> Iterator[Tournament]:
    with transaction.atomic():
        if not (found := _LOCKED.rows(tournament_id)):
            raise no_such_tournament()
        yield found[0]


def pending(tournament: Tournament) -> QuerySet[Pairing]:
    """The pairings whose matches have yet to be started, the leaders' table first."""
    return tournament.pairings.filter(round=tournament.round, is_pending=True).order_by("number")


def insert(model: type[Model], rows: Sequence[Json]) -> None:
    """Inserts a row for each player or table, in a fraction of the time of `bulk_create`."""
    for start in range(0, len(rows), INSERT_BATCH):
        compiled.insert(model, rows[start : start + INSERT_BATCH])


def update(model: type[Model], changes: Mapping[int, Json]) -> None:
    """Changes rows, by their ids, with several to a round trip."""
    writes = [compiled.updating(model, {"id": pk}, columns) for pk, columns in changes.items()]
    for start in range(0, len(writes), UPDATE_BATCH):
        compiled.write(*writes[start : start + UPDATE_BATCH])


def change(tournament: Tournament, **columns: object) -> None:
    """Stores `columns` of a locked tournament, with an `updated_at` that it has never had."""
    columns["updated_at"] = max(timezone.now(), tournament.updated_at + timedelta.resolution)
    for name, value in columns.items():
        setattr(tournament, name, value)
    compiled.update(tournament, columns)
    if columns.get("has_work"):
        nudge(TOURNAMENTS)
