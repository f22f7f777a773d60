"""The trail of what staff did and read. Write an entry in the transaction of its action."""

import csv
import io
import re
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from accounts.api.codec import timestamp
from accounts.models import User
from kariba_site.moderation.models import AuditEntry

COLUMNS = ("at", "actor", "action", "user", "match", "target", "reason")


def record(
    by: User,
    action: str,
    reason: str = "",
    *,
    user: User | None = None,
    match_id: UUID | None = None,
    target: object = "",
) -> None:
    concerned = Q(pk__in=[by.pk, user and user.pk]) | Q(pk__in=_players(match_id))
    for each in User.objects.filter(concerned):  # the trail outlives an erasure, so it has no names
        reason = re.sub(rf"(?i)(?<!\w){re.escape(each.username)}(?!\w)", f"<{each.id}>", reason)
    AuditEntry.objects.create(
        actor=by.id,
        action=action,
        user=user and user.id,
        match=match_id,
        target=str(target),
        reason=reason,
    )


def as_csv(entries: Iterable[AuditEntry]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for entry in entries:
        cells = (_inert(str(getattr(entry, name) or "")) for name in COLUMNS[1:])
        writer.writerow([timestamp(entry.at), *cells])
    return "\ufeff" + out.getvalue()  # the mark tells Excel that this is UTF-8


def _inert(cell: str) -> str:
    """A spreadsheet may also split at a semicolon, tab or line end, and begin a cell there."""
    return re.sub(r"(^|[;,\t\r\n])([\s\"]*[=+\-@＝＋－＠])", r"\1'\2", cell)


def _players(match_id: UUID | None) -> list[UUID]:
    players = User.objects.filter(seats__match=match_id).values_list("pk", flat=True)
    return list(players) if match_id else []
