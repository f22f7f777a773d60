"""Carries out the steps of clear-ups, each match in a transaction of its own.

A step is marked in the transaction that does its work. So a crash loses none and doubles none, and
any number of workers may sweep at once.
"""

import time
from uuid import UUID

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from accounts import restrictions
from accounts.lib import background
from accounts.lib.errors import Refusal
from accounts.models import User
from games.chat import services as chat
from games.chat.models import Message
from games.engine import rules
from games.engine.errors import RuleError
from games.models import Match
from games.services import rulings
from games.store import broken_matches, index, log
from kariba_site.moderation import audit, matches, sanctions, staff
from kariba_site.moderation.cleanups import plans
from kariba_site.moderation.models import CleanupStep

Action, Status = CleanupStep.Action, CleanupStep.Status

TASK = "deliveries.moderation"
RUN_SECONDS = 5
AT_A_TURN = 10  # steps of one clear-up, before the next clear-up has its turn


@background.on_one_thread
def sweep() -> bool:
    """Works through the due steps for a few seconds, and says whether more may be left."""
    stop_at = time.monotonic() + RUN_SECONDS
    while turns := list(_due().values("cleanup").annotate(first=Min("pk")).order_by("first")):
        for turn in turns:
            take_turn(turn["cleanup"])
        if time.monotonic() >= stop_at:
            return True
    return False


def take_turn(cleanup_id: UUID) -> None:
    """Carries out the next few steps of one clear-up. One that fails is tried again later."""
    for step in _due().filter(cleanup=cleanup_id).select_related("by").order_by("pk")[:AT_A_TURN]:
        assert step.match_id  # sanctions are given at once, and never wait
        with broken_matches.postponed_if_bad(step.match_id):
            _carry_out(step, step.match_id)
            continue
        with transaction.atomic():
            _pending(step).update(due_at=timezone.now() + broken_matches.POSTPONEMENT)


def _due() -> QuerySet[CleanupStep]:
    return CleanupStep.objects.filter(due_at__lte=timezone.now())


def _pending(step: CleanupStep) -> QuerySet[CleanupStep]:
    """Finds the step, unless another worker or an undoing has changed it since it was read."""
    return CleanupStep.objects.filter(pk=step.pk, status=step.status, due_at__isnull=False)


@transaction.atomic
def _carry_out(step: CleanupStep, match_id: UUID) -> None:
    match = log.locked_row(match_id)
    forward = step.status == Status.WAITING
    status = Status.DONE if forward else Status.UNDONE
    if not _pending(step).update(status=status, due_at=None, by=None, reason="", why_not=""):
        return
    try:
        with transaction.atomic():
            (_apply if forward else _restore)(_still_staff(step.by), step, match)
    except (Refusal, RuleError) as error:
        status = Status.LEFT if forward else Status.DONE
        CleanupStep.objects.filter(pk=step.pk).update(status=status, why_not=str(error)[:200])


def _still_staff(by: User | None) -> User:
    if by and by.is_active and staff.is_moderator(by) and not restrictions.applies(by, "suspended"):
        return by
    raise Refusal("forbidden", "Whoever ordered this may not moderate any more.")


def _apply(by: User, step: CleanupStep, match: Match) -> None:
    if step.action == Action.HIDE:
        _hide(by, step, match)
    elif step.action == Action.CALL_OFF:
        _call_off(by, step, match)
    elif step.action == Action.EXTEND:
        matches.extend(by, match.id, step.hours or 0, step.reason)
    else:
        ruling = rulings.abort if step.action == Action.ABORT else rulings.annul
        matches.rule(by, match.id, step.action, ruling, step.reason)


def _call_off(by: User, step: CleanupStep, match: Match) -> None:
    """Aborts a waiting match that the person opened. In someone else's, it only frees the seat."""
    with log.locked(match.id) as table:
        staff.refuse_if(staff.match_objection(by, match.id))
        rules.require_waiting(table.state)
        if not step.user or (seat := table.seat_of(step.user)) is None:
            raise Refusal("not_found", "They have left this match.")
        _record(by, "call_off", step)
        if seat == rules.CREATOR:
            rulings.abort(table)
        else:
            rulings.remove(table, step.user)


def _hide(by: User, step: CleanupStep, match: Match) -> None:
    """Hides the messages, and lists even those hidden before, whose hiding may end sooner."""
    staff.require_impartial(by, step.user, match.id)
    theirs = plans.messages_of(step.user_id, step.since).filter(match=match)
    step.messages.add(*theirs.only("pk"))
    _set_hidden(match, theirs, hidden=True)
    _record(by, "hide_messages", step)


def _restore(by: User, step: CleanupStep, match: Match) -> None:
    """Shows the step's messages again, but for those that something else keeps hidden."""
    staff.require_impartial(by, step.user, match.id)
    kept = sanctions.in_force().filter(message__match=match).values("message")
    theirs = step.messages.filter(author__isnull=False).exclude(pk__in=kept)
    _set_hidden(match, theirs.exclude(cleanup_steps__status=Status.DONE), hidden=False)
    _record(by, "restore_messages", step)


def _set_hidden(match: Match, messages: QuerySet[Message], *, hidden: bool) -> None:
    messages.update(hidden=hidden)
    chat.recount_in(match.id)
    index.touch(match)


def _record(by: User, action: str, step: CleanupStep) -> None:
    audit.record(
        by, action, step.reason, user=step.user, match_id=step.match_id, target=step.cleanup_id
    )
