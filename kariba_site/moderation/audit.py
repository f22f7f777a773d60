"""The audit trail of what staff did and read. Write an entry in its action's transaction."""

import csv
import io
import re
from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from accounts.lib import checks
from accounts.lib.api.codec import timestamp
from accounts.models import User
from kariba_site.moderation.models import AuditEntry, Report, Sanction

COLUMNS = ("at", "actor", "action", "user", "match", "target", "reason")
COMMAND_LINE = UUID(int=0)  # the actor where nobody is signed in
MAX_REASON_LENGTH = 500
NEED_NO_REASON = ("claim", "take_over", "release", "retry", "note")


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
    """Adds an entry, or refuses if its reason is missing. `about` is an erased user's id."""
    if action not in NEED_NO_REASON:
        checks.text("reason", reason, MAX_REASON_LENGTH, lines=True)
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


def readable_by(moderator: User) -> QuerySet[AuditEntry]:
    """All entries but those on cases about the moderator, which could tell who reported them."""
    on_cases = ("claim", "take_over", "release", "close")
    return AuditEntry.objects.exclude(user=moderator.id, action__in=on_cases)


def as_csv(entries: Iterable[AuditEntry]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for entry in entries:
        cells = (_escape_formulas(str(getattr(entry, name) or "")) for name in COLUMNS[1:])
        writer.writerow([timestamp(entry.at), *cells])
    return "\ufeff" + out.getvalue()  # the mark tells Excel that this is UTF-8


def _escape_formulas(cell: str) -> str:
    """Quotes what a spreadsheet would run. It may start a cell at any ; , tab or line end."""
    return re.sub(r"((?:^|[;,\t\r\n])[\s\"]*)(?=[=+\-@＝＋－＠])", r"\1'", cell)


def _names_around(people: list[UUID]) -> dict[str, UUID]:
    """Maps names to ids: these people's present and former names, and their reporters'."""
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
    """Replaces names by ids, as entries outlive erasure. One pass, so no id is matched."""
    names = sorted(ids, key=len, reverse=True)
    choices = "|".join(f"({re.escape(name)})" for name in names)
    pattern = re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)
    return pattern.sub(lambda found: f"<{ids[names[(found.lastindex or 1) - 1]]}>", text)


def _players(match_id: UUID | None) -> list[UUID]:
    players = User.objects.filter(seats__match=match_id).values_list("pk", flat=True)
    return list(players) if match_id else []
