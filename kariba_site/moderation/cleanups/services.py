"""Starting a clear-up, undoing it, and finding those that are old enough to forget."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.lib import checks
from accounts.lib.background import nudge
from accounts.lib.errors import invalid
from accounts.models import User
from kariba_site.moderation import audit, cases, sanctions, staff
from kariba_site.moderation.cleanups import plans, steps
from kariba_site.moderation.models import Cleanup, CleanupStep, Report, Sanction

Action, Status = CleanupStep.Action, CleanupStep.Status

KEPT = timedelta(days=180)
HIDING = Q(action=Action.HIDE, status=Status.DONE)


def clear_up(
    by: User, order: plans.Order, reason: str, note: str = "", case: Report | None = None
) -> Cleanup:
    """Gives the sanction at once, and stores the rest for the worker.

    With a sanction, the people read `reason`, and `note` is kept with it for staff.
    """
    with transaction.atomic():
        if case:
            cases.require_may_act(by, case)
        planned = plans.for_people(by, order)
        if not planned:
            staff.refuse_if(next(iter(plans.barred(by, order.people).values()), None))
        for step in planned:
            if step.action == Action.SANCTION and step.user:
                had = set(step.user.sanctions.values_list("pk", flat=True))
                given = sanctions.give(
                    by, step.user, order.sanction, reason, order.until, case=case, note=note
                )
                if given.pk in had:  # so undoing this clear-up must not lift it
                    step.status, step.why_not = Status.LEFT, "They have this sanction already."
                else:
                    step.status, step.sanction = Status.DONE, given
        cleanup = _store(by, planned, reason)
        for user in {step.user for step in planned}:
            audit.record(by, "clear_up", reason, user=user, target=cleanup.id)
    _begin(cleanup)
    return cleanup


def rule_on(
    by: User, match_ids: Sequence[UUID], ruling: str, reason: str, hours: int | None = None
) -> Cleanup:
    """Aborts, annuls or extends many matches. Each gets its own entry in the audit trail."""
    with transaction.atomic():
        cleanup = _store(by, plans.for_matches(match_ids, ruling, hours), reason)
    _begin(cleanup)
    return cleanup


def undo(by: User, cleanup: Cleanup, reason: str, note: str = "") -> None:
    """Stops what has not been done, lifts the sanctions, and brings the messages back."""
    checks.text("reason", reason, audit.MAX_REASON_LENGTH, lines=True)
    now = timezone.now()
    with transaction.atomic():
        people = people_of(cleanup)
        for user in people:
            staff.require_impartial(by, user)
        Cleanup.objects.filter(pk=cleanup.pk).update(undone_at=now)
        if not can_be_undone(cleanup):
            raise invalid("cleanup", "over", "Nothing is left that can be undone.")
        # In this order, a step that a worker finishes meanwhile is restored and not missed.
        waiting = cleanup.steps.filter(status=Status.WAITING)
        waiting.update(status=Status.STOPPED, due_at=None, by=None, reason="")
        hiding = cleanup.steps.filter(HIDING)
        hiding.update(status=Status.RESTORING, due_at=now, by=by, reason=reason)
        for sanction in list(sanctions_in_force(cleanup)):
            cleanup.steps.filter(sanction=sanction).update(status=Status.UNDONE)
            sanctions.lift(by, sanction, reason, note=note)
        for user in people:
            audit.record(by, "undo_clear_up", reason, user=user, target=cleanup.id)
        if not people:  # rulings on matches were stopped
            audit.record(by, "undo_clear_up", reason, target=cleanup.id)
    _begin(cleanup)


def can_be_undone(cleanup: Cleanup) -> bool:
    undoable = cleanup.steps.filter(Q(status=Status.WAITING) | HIDING)
    return undoable.exists() or sanctions_in_force(cleanup).exists()


def people_of(cleanup: Cleanup) -> list[User]:
    return list(User.objects.filter(pk__in=cleanup.steps.values("user")).order_by("username_key"))


def sanctions_in_force(cleanup: Cleanup) -> QuerySet[Sanction]:
    return sanctions.in_force().filter(pk__in=cleanup.steps.values("sanction")).order_by("user")


def hiding_messages_of(users: Sequence[User]) -> list[tuple[UUID, UUID, datetime]]:
    """Lists the clear-ups that keep these people's messages hidden: whose, which, and of when."""
    hiding = CleanupStep.objects.filter(HIDING, user__in=users).order_by("-cleanup__created_at")
    return list(hiding.values_list("user", "cleanup", "cleanup__created_at").distinct())


def past_keeping(now: datetime) -> QuerySet[Cleanup]:
    """Finds old clear-ups, but for those with work left, or messages that only they can restore."""
    needed = CleanupStep.objects.filter(Q(due_at__isnull=False) | HIDING)
    return Cleanup.objects.filter(created_at__lte=now - KEPT).exclude(
        pk__in=needed.values("cleanup")
    )


def _store(by: User, planned: list[CleanupStep], reason: str) -> Cleanup:
    checks.text("reason", reason, audit.MAX_REASON_LENGTH, lines=True)
    if not planned:
        raise invalid("order", "empty", "There is nothing to clear up.")
    cleanup = Cleanup.objects.create(by=by)
    for step in planned:
        step.cleanup = cleanup
        if step.status == Status.WAITING:
            step.due_at, step.by, step.reason = cleanup.created_at, by, reason
    CleanupStep.objects.bulk_create(planned, batch_size=500)
    return cleanup


def _begin(cleanup: Cleanup) -> None:
    """Does a small job now, and leaves a large one to the worker."""
    if cleanup.steps.filter(due_at__isnull=False).count() <= steps.AT_A_TURN:
        steps.take_turn(cleanup.id)
    else:
        nudge(steps.TASK)
