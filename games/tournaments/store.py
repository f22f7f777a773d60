"""Locking and changing a tournament's rows. Lock it before any match or user."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import compiled
from accounts.lib.background import nudge
from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import Refusal
from games.engine.payloads import Json
from games.services.advance import TOURNAMENTS
from games.tournaments.models import Entry, Pairing, Tournament

TournamentId = UUID | str

INSERT_BATCH = 50

# These run for each match that a round starts, where the ORM would be half of the cost.
_ID, _NUMBER = Argument(0, Tournament, "id"), Argument(1, Tournament, "round")
_pending = Pairing.objects.filter(tournament=_ID, round=_NUMBER, is_pending=True)
_LOCKED = Query(Tournament.objects.select_for_update(no_key=True).filter(pk=_ID))
_PENDING = Query(_pending.order_by("number")[:1])
_ENTRY = Query(Entry.objects.filter(tournament=_ID, number=_NUMBER).select_related("user"))


def no_such_tournament() -> Refusal:
    """The refusal both for a tournament that does not exist and for one that may not be seen."""
    return Refusal("not_found", _("There is no such tournament, or you may not see it."))


@contextmanager
def locked(tournament_id: TournamentId) -> Iterator[Tournament]:
    with transaction.atomic():
        if not (found := _LOCKED.rows(tournament_id)):
            raise no_such_tournament()
        yield found[0]


def next_pending(tournament: Tournament) -> Pairing | None:
    return next(iter(_PENDING.rows(tournament.id, tournament.round)), None)


def entries_of(paired: Pairing) -> list[Entry]:
    """The entries of a pairing's players, in seat order, with their users."""
    return [_ENTRY.rows(paired.tournament_id, number)[0] for number in paired.players]


def insert(model: type[Model], rows: Sequence[Json]) -> None:
    """Inserts a row for each player or table, in a fraction of the time of `bulk_create`."""
    for start in range(0, len(rows), INSERT_BATCH):
        compiled.insert(model, rows[start : start + INSERT_BATCH])


def change(tournament: Tournament, **columns: object) -> None:
    """Stores `columns` of a locked tournament, with an `updated_at` that it has never had."""
    columns["updated_at"] = max(timezone.now(), tournament.updated_at + timedelta.resolution)
    for name, value in columns.items():
        setattr(tournament, name, value)
    compiled.update(tournament, columns)
    if columns.get("has_work"):
        nudge(TOURNAMENTS)
