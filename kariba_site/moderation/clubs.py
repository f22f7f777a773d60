"""Closing a club or forcing its renaming. Its organisers read the reason."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from accounts.lib import checks
from accounts.models import User
from games.clubs import roster, services
from kariba_site.moderation import audit, cases, conflicts, staff
from kariba_site.moderation.models import Report


def close(by: User, club_id: UUID, reason: str, case: Report | None = None) -> None:
    """Closes a club for good. With a `case`, nobody else may have claimed that."""
    with _ruling(by, club_id, "close_club", reason, case):
        services.close_by_moderator(club_id, reason)


def rename(
    by: User, club_id: UUID, reason: str, case: Report | None = None, *, clear: bool = False
) -> None:
    """Gives a club a neutral name. With `clear`, its description and notice go too."""
    with _ruling(by, club_id, "rename_club", reason, case, "and clear its texts" if clear else ""):
        services.rename_by_moderator(club_id, reason)
        if clear:
            services.clear_by_moderator(club_id)


@contextmanager
def _ruling(
    by: User, club_id: UUID, action: str, reason: str, case: Report | None, detail: str = ""
) -> Iterator[None]:
    """Checks and records an action while the club still has its members, then runs the block."""
    checks.text("reason", reason, audit.MAX_REASON_LENGTH, lines=True)
    with roster.locked(club_id):
        if case:
            cases.require_may_act(by, case)
        staff.refuse_if(staff.club_objection(by, club_id))
        conflict = conflicts.with_club(by, club_id)
        audit.record(by, action, reason, club_id=club_id, detail=detail, conflict=conflict)
        yield
