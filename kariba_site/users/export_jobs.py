"""Exports that a worker makes: asking for one, making it part by part, and reading it back.

Each part is a commit, so a worker that is killed loses one part's work.
"""

import logging
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.background import nudge
from accounts.lib.errors import Refusal
from accounts.models import User
from games.notifications import outbox
from kariba_site.users import export as contents
from kariba_site.users.models import Export, ExportPart

logger = logging.getLogger(__name__)

TASK, NOTIFICATION = "thinking.exports", "export_finished"
KEPT = timedelta(days=3)
TRIES = 10  # in a row, at the same part


@transaction.atomic
def ask_for(reader: User, subject: User) -> Export:
    """Starts an export in place of the last one, unless that is still being made.

    `subject` is the reader, or a child from `children.own_child`.
    """
    User.objects.locked(reader)
    reader.exports.filter(subject=subject).exclude(status="making").delete()
    nudge(TASK)
    return reader.exports.get_or_create(subject=subject)[0]


def with_progress(reader: User) -> QuerySet[Export]:
    """The reader's exports, newest first, with how many parts are `done` of their `total`."""
    done = Count("parts", filter=Q(parts__text__isnull=False))
    counted = _open_to(reader).annotate(total=Count("parts"), done=done)
    return counted.select_related("subject").order_by("-created_at")


def read(reader: User, export_id: UUID) -> Iterator[bytes]:
    """Gives a ready export's file in pieces, or refuses at once."""
    export = _open_to(reader).filter(pk=export_id, status="ready").first()
    if export is None:
        raise Refusal("not_found", _("There is nothing here, or it is not yours to see."))
    numbers = list(export.parts.order_by("number").values_list("number", flat=True))
    # If the export is deleted meanwhile, `get` raises, and the download breaks off.
    parts = (export.parts.get(number=number) for number in numbers)
    texts = ((part.section, zlib.decompress(part.text or b"")) for part in parts)
    return contents.joined(texts, export.created_at)


def child_in(reader: User, export_id: UUID) -> User | None:
    """The child whose data one of the reader's exports holds, or None if it holds their own."""
    export = _open_to(reader).filter(pk=export_id).exclude(subject=reader).first()
    return export.subject if export else None


def forget(subject: User) -> None:
    """Deletes the exports about someone who is erased, or a child no more."""
    Export.objects.filter(subject=subject).delete()


def past_keeping(now: datetime) -> Iterator[QuerySet[Any]]:
    """The parts come first and by themselves, since an export may have hundreds."""
    yield ExportPart.objects.filter(export__expires_at__lte=now)
    parts = ExportPart.objects.filter(export=OuterRef("pk"))
    yield Export.objects.filter(~Exists(parts), expires_at__lte=now)


def is_any_waiting() -> bool:
    return Export.objects.filter(status="making").exists()


def take_turn() -> None:
    """Takes one step for the reader who has waited longest, however many exports each has."""
    waiting = Export.objects.filter(status="making").alias(turn=Max("reader__exports__worked_at"))
    if not (export := waiting.order_by("turn", "created_at").first()):
        return
    row = Export.objects.filter(pk=export.pk)
    with transaction.atomic():  # a try is counted before it is made, as it may end the process
        row.update(worked_at=timezone.now(), tries=F("tries") + 1)
    if export.tries >= TRIES:
        logger.error("Export %s keeps failing, and is given up.", export.pk)
        _finish(export, "failed")
    elif part := export.parts.filter(text=None).order_by("number").first():
        _make(export, part)
    elif export.parts.exists():
        _finish(export, "ready")
    else:
        _plan(export)


def _open_to(reader: User) -> QuerySet[Export]:
    theirs = reader.exports.filter(Q(subject=reader) | Q(subject__guardian=reader))
    return theirs.filter(subject__erasing_since=None).exclude(expires_at__lte=timezone.now())


def _plan(export: Export) -> None:
    """Stores an empty part for each batch."""
    parts = [
        ExportPart(export=export, number=number, section=batch.section, keys=batch.keys)
        for number, batch in enumerate(contents.batches(export.subject))
    ]
    with transaction.atomic():
        if _note_success(export) and not export.parts.exists():  # another worker may be quicker
            ExportPart.objects.bulk_create(parts, batch_size=100)


def _make(export: Export, part: ExportPart) -> None:
    batch = contents.Batch(part.section, part.keys)
    text = contents.text_of(batch, export.subject, export.reader_id != export.subject_id)
    packed = zlib.compress(text)
    with transaction.atomic():
        if _note_success(export):
            ExportPart.objects.filter(pk=part.pk, text=None).update(text=packed, keys="")


def _note_success(export: Export) -> bool:
    """Clears the count of tries, which locks the export. Says whether it is still being made."""
    return bool(Export.objects.filter(pk=export.pk, status="making").update(tries=0))


@transaction.atomic
def _finish(export: Export, status: str) -> None:
    reader = User.objects.locked(export.reader)
    unfinished = Export.objects.filter(pk=export.pk, status="making")
    if unfinished.update(status=status, expires_at=timezone.now() + KEPT):
        outbox.tell(reader, NOTIFICATION, {"ready": status == "ready"})
