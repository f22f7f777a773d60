"""The moderators' queue. A case is the open reports on one person in one match, or one appeal."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Max, Min, QuerySet, TextField, UUIDField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games.notifications import outbox
from kariba_site.moderation import audit, reports, staff
from kariba_site.moderation.models import Report, Sanction

MAX_APPEAL_LENGTH = 2000


def readable_by(moderator: User) -> QuerySet[Report]:
    """All reports but those about the moderator, who must not learn who made them."""
    return Report.objects.exclude(about=moderator.id)


def queue(moderator: User) -> QuerySet[Report, Any]:
    """The open cases, oldest first."""
    waiting = readable_by(moderator).filter(closed_at=None)
    cases = waiting.values("about", "match", "appeal_of").annotate(
        since=Min("created_at"),
        reports=Count("pk"),
        report_id=Cast(Min(Cast("pk", TextField())), UUIDField()),  # PostgreSQL has no min(uuid)
        name=Max("reported__username"),
        first_reason=Min("reason"),
        last_reason=Max("reason"),
        claimant=Max("claimed_by__username"),
    )
    return cases.order_by("since")


def reports_in(report: Report) -> QuerySet[Report]:
    together = Report.objects.filter(
        about=report.about, match=report.match_id, appeal_of=report.appeal_of_id
    )
    # Those that were closed together stay together.
    return together.filter(closed_at=report.closed_at).order_by("created_at")


def objection(by: User, report: Report) -> str | None:
    if reports_in(report).filter(reporter=by).exists():
        return "You made this report."
    return staff.objection(by, report.reported, report.match_id)


def claimant(report: Report) -> User | None:
    return User.objects.filter(pk__in=reports_in(report).values("claimed_by")).first()


def require_may_act(by: User, report: Report, *, take_over: bool = False) -> None:
    staff.refuse_if(objection(by, report))
    if not take_over and (holder := claimant(report)) and holder != by:
        raise Refusal("forbidden", f"{holder.username} has claimed this. Take it over first.")


@transaction.atomic
def claim(by: User, report: Report, *, take_over: bool = False) -> None:
    _lock(report)
    require_may_act(by, report, take_over=take_over)
    reports_in(report).update(claimed_by=by)
    _record(by, "take_over" if take_over else "claim", report)


@transaction.atomic
def release(by: User, report: Report) -> None:
    _lock(report)
    require_may_act(by, report)
    reports_in(report).update(claimed_by=None)
    _record(by, "release", report)


@transaction.atomic
def close(by: User, report: Report, reason: str, seen: int) -> None:
    """Closes a case, unless it has more reports than the `seen` ones, and tells the reporters."""
    closing = _lock(report)
    require_may_act(by, report)
    if len(closing) != seen:
        raise invalid("seen", "changed", "Another report has come in. Read it, then close.")
    reports.close(*closing)
    for reporter in filter(None, {each.reporter for each in closing}):
        outbox.tell(reporter, "appeal_closed" if report.appeal_of_id else "report_closed")
    _record(by, "close", report, reason)


@transaction.atomic
def appeal(user: User, sanction_id: UUID, text: str) -> Sanction:
    """Opens a case against the user's sanction. A second appeal changes nothing."""
    text = checks.text("text", text, MAX_APPEAL_LENGTH, lines=True)
    sanction = sanctions_of(user).select_for_update().filter(pk=sanction_id).first()
    if sanction is None:
        raise Refusal("not_found", _("You have no such sanction."))
    if sanction.appealed_at is None:
        sanction.appealed_at = timezone.now()
        sanction.save(update_fields=["appealed_at"])
        Report.objects.create(
            reporter=user,
            reported=user,
            about=user.id,
            appeal_of=sanction,
            reason=Report.Reason.OTHER,
            text=text,
            copy={"user_id": str(user.id), "username": user.username, "message": None, "chat": []},
        )
    return sanction


def sanctions_of(user: User) -> QuerySet[Sanction]:
    """The user's sanctions, newest first, without the private notes."""
    return user.sanctions.exclude(kind=Sanction.Kind.NOTE).order_by("-created_at", "id")


def _lock(report: Report) -> list[Report]:
    still_open = list(reports_in(report).filter(closed_at=None).select_for_update())
    if not still_open:
        raise invalid("report", "closed", "This case has been closed.")
    return still_open


def _record(by: User, action: str, report: Report, reason: str = "") -> None:
    audit.record(by, action, reason, about=report.about, match_id=report.match_id, target=report.id)
