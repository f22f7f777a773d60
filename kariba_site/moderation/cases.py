"""The moderators' queue.

A case is the open reports on one person in one match, those on one club, or one appeal.
"""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Max, Min, Q, QuerySet, TextField, UUIDField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib import checks
from accounts.lib.errors import Refusal, invalid
from accounts.models import User
from games.notifications import outbox
from kariba_site.moderation import audit, conflicts, reports, staff
from kariba_site.moderation.conflicts import Conflict
from kariba_site.moderation.models import Report, Sanction

MAX_APPEAL_LENGTH = 2000
MOST_EVIDENCE = 20  # reports


def readable_by(moderator: User) -> QuerySet[Report]:
    """All reports but those about the moderator or their club, whose makers they must not learn."""
    return Report.objects.exclude(conflicts.concerning(moderator))


def is_about(moderator: User, report: Report) -> bool:
    if not report.is_about_a_club:
        return report.about == moderator.id
    return Report.objects.filter(conflicts.concerning(moderator), pk=report.pk).exists()


def open_to(moderator: User) -> QuerySet[Report]:
    """The reports whose case the moderator may open. With nobody else on the staff, that is all.

    Whatever shows one about the moderator must leave out who made it.
    """
    has_colleagues = conflicts.colleagues(moderator).exists()
    return readable_by(moderator) if has_colleagues else Report.objects.all()


def queue(moderator: User) -> QuerySet[Report, Any]:
    """The open cases, oldest first."""
    waiting = open_to(moderator).filter(closed_at=None)
    cases = waiting.values("about", "match", "appeal_of").annotate(
        since=Min("created_at"),
        reports=Count("pk"),
        report_id=Cast(Min(Cast("pk", TextField())), UUIDField()),  # PostgreSQL has no min(uuid)
        name=Max("reported__username"),
        club_name=Max("club__name"),
        of_a_bot=Count("pk", filter=Q(reported__is_bot=True)),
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


def evidence_for(sanction: Sanction) -> list[Report]:
    """The reports behind a sanction: its case, or else those open in the day before it."""
    theirs = Report.objects.filter(about=sanction.user_id, appeal_of=None)
    if case := theirs.filter(pk__in=[sanction.report]).first():
        found = reports_in(case)
    else:
        lately = Q(closed_at=None) | Q(closed_at__gte=sanction.created_at - timedelta(days=1))
        found = theirs.filter(lately, created_at__lte=sanction.created_at).order_by("created_at")
    return list(found.select_related("reporter")[:MOST_EVIDENCE])


def conflict(by: User, report: Report) -> Conflict:
    if is_about(by, report):
        return Conflict.ONESELF
    if report.is_about_a_club:
        return conflicts.with_club(by, report.about)
    found = conflicts.with_person(by, report.reported, report.match_id)
    if reports_in(report).filter(reporter=by).exists():
        return max(found, Conflict.REPORTED)
    if sanction := report.appeal_of:
        if sanction.message:
            found = conflicts.with_person(by, report.reported, sanction.message.match_id)
        if sanction.by_id == by.id and sanction.lifted_at is None:  # to lift it is to concede
            return max(found, Conflict.GAVE_IT)
    return found


def objection(by: User, report: Report) -> str | None:
    """Why `by` should leave this case to someone else."""
    return conflicts.objection(by, lambda each: conflict(each, report), conflicts.colleagues(by))


def claimant(report: Report) -> User | None:
    """Who holds the case. Nobody holds one that is closed."""
    still_open = reports_in(report).filter(closed_at=None)
    return User.objects.filter(pk__in=still_open.values("claimed_by")).first()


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


def take_over_if_held(by: User, report: Report) -> None:
    if claimant(report) not in (None, by):
        claim(by, report, take_over=True)


@transaction.atomic
def release(by: User, report: Report) -> None:
    _lock(report)
    require_may_act(by, report)
    reports_in(report).update(claimed_by=None)
    _record(by, "release", report)


@transaction.atomic
def close(by: User, report: Report, reason: str, seen: int, answer: str = "") -> None:
    """Closes a case, unless it has more reports than the `seen` ones, and tells the reporters.

    Only staff read the `reason`. Whoever appealed reads the `answer`.
    """
    answer = checks.text("answer", answer, audit.MAX_REASON_LENGTH, required=False, lines=True)
    closing = _lock(report)
    require_may_act(by, report)
    if len(closing) != seen:
        raise invalid("seen", "changed", "Another report has come in. Read it, then close.")
    sanction = report.appeal_of
    _record(by, "close", report, reason, _outcome(sanction) if sanction else "")
    reports.close(*closing)
    if sanction:
        _answer(sanction, answer)
    else:
        for reporter in filter(None, {each.reporter for each in closing}):
            outbox.tell(reporter, "report_closed")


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


def _outcome(appealed: Sanction) -> str:
    return f"Appeal {'granted' if appealed.lifted_at else 'rejected'}: {appealed.summary}"


def _answer(sanction: Sanction, answer: str) -> None:
    sanction.appeal_closed_at, sanction.appeal_answer = timezone.now(), answer
    sanction.save(update_fields=["appeal_closed_at", "appeal_answer"])
    facts = {"sanction": str(sanction.id), "kind": sanction.kind, "appeal": sanction.appeal}
    outbox.tell(sanction.user, "appeal_closed", {**facts, "answer": answer})


def _record(by: User, action: str, report: Report, reason: str = "", detail: str = "") -> None:
    audit.record(
        by,
        action,
        reason,
        about=None if report.is_about_a_club else report.about,
        club_id=report.about if report.is_about_a_club else None,
        match_id=report.match_id,
        target=report.id,
        detail=detail,
        conflict=conflict(by, report),
    )
