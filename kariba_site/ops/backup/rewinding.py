"""Marking the matches that a restore may have changed, so that clients fetch them again."""

from datetime import datetime, timedelta
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from games.models import Match
from kariba_site.ops.backup.tables import BATCH_ROWS

UNFINISHED = Q(status__in=("waiting", "active"))
SLOWEST_COMMIT = timedelta(minutes=1)  # a change is stamped before a backup can see it


def note_stamps(matches: Any, taken_at: datetime) -> dict[UUID, datetime]:
    """Returns `updated_at` for the matches, about to be replaced, that a backup may not agree on.

    `matches` is the model as the replaced site's migrations shape it.
    """
    doubtful = matches._base_manager.filter(
        UNFINISHED | Q(updated_at__gte=taken_at - SLOWEST_COMMIT)
    )
    return dict(doubtful.values_list("id", "updated_at"))


def mark_changed(replaced: dict[UUID, datetime]) -> None:
    """Gives a new `updated_at` to unfinished matches, and to those that differ from `replaced`.

    The rest keep theirs, because it is also the date that a finished match shows.
    """
    differing: list[UUID] = []
    ids = iter(replaced)
    while batch := list(islice(ids, BATCH_ROWS)):
        stamps = Match.objects.filter(pk__in=batch).values_list("id", "updated_at")
        differing += [match_id for match_id, stamp in stamps if stamp != replaced[match_id]]
    now = timezone.now()
    for start in range(0, len(differing), BATCH_ROWS):
        Match.objects.filter(pk__in=differing[start : start + BATCH_ROWS]).update(updated_at=now)
    # A stamp from the future stays, so that the sweep corrects that match's deadline.
    Match.objects.filter(UNFINISHED, updated_at__lt=now).update(updated_at=now)
