"""The trail of what staff did and read. Write an entry in the transaction of its action."""

import csv
import io
import re
from collections.abc import Iterable
from uuid import UUID

from accounts.lib.api.codec import timestamp
from accounts.models import User
from kariba_site.moderation.models import AuditEntry, Report, Sanction

COLUMNS = ("at", "actor", "action", "user", "match", "target", "reason")
COMMAND_LINE = UUID(int=0)  # the actor where nobody is signed in


def record(
    by: User,
    action: str,
    reason: str = "",
    *,
    user: User | None = None,
    match_id: UUID | None = None,
    target: object = "",
    about: UUID | None = None,
) -> None:
    """`about` stands for `user` once they are erased."""
    about = user.id if user else about
    people = [by.id, *filter(None, [about]), *_players(match_id)]
    AuditEntry.objects.create(
        actor=by.id,
        action=action,
        user=about,
        match=match_id,
        target=str(target),
        reason=reason and _without_names(reason, _names_around(people)),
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
    return re.sub(r"((?:^|[;,\t\r\n])[\s\"]*)(?=[=+\-@＝＋－＠])", r"\1'", cell)


def _names_around(people: list[UUID]) -> dict[str, UUID]:
    """Their names, those they were reported or renamed under, and their reporters'."""
    reports = Report.objects.filter(about__in=people)
    renamed = Sanction.objects.filter(user__in=people).exclude(former_name="")
    copies = reports.values_list("copy", "about")
    reporters = reports.filter(reporter__isnull=False)
    return {
        **{copy["username"]: about for copy, about in copies if "username" in copy},
        **dict(renamed.values_list("former_name", "user")),
        **dict(reporters.values_list("reporter__username", "reporter")),
        **dict(User.objects.filter(pk__in=people).values_list("username", "id")),
    }


def _without_names(text: str, ids: dict[str, UUID]) -> str:
    """The trail outlives an erasure. One pass, so that no name is found inside an id."""
    names = sorted(ids, key=len, reverse=True)
    choices = "|".join(f"({re.escape(name)})" for name in names)
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)
    return pattern.sub(lambda found: f"<{ids[names[(found.lastindex or 1) - 1]]}>", text)


def _players(match_id: UUID | None) -> list[UUID]:
    players = User.objects.filter(seats__match=match_id).values_list("pk", flat=True)
    return list(players) if match_id else []
