"""Giving and lifting sanctions: warnings, mutes, suspensions, bans, renames, hidden messages."""

import logging
import secrets
from collections.abc import Iterator
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts import reserved_names
from accounts.lib import checks, fairness
from accounts.lib.api.codec import timestamp
from accounts.lib.background import nudge, on_one_thread
from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import invalid
from accounts.models import User
from accounts.restrictions import FOR_GOOD
from accounts.services import profile as account_profile
from games.chat import services as chat
from games.chat.models import Message
from games.notifications import guardians, inbox, outbox
from kariba_site.moderation import audit, cases, staff, suspensions
from kariba_site.moderation.models import Report, Sanction
from kariba_site.moderation.suspensions import GRACE
from kariba_site.users import profile

logger = logging.getLogger(__name__)

Kind = Sanction.Kind

TASK = "clocks.sanctions"
REPEAT = timedelta(minutes=10)  # how much later a form may be sent again, and mean the same
RESTRICTS = {"suspended": (Kind.SUSPENSION, Kind.BAN), "muted": (Kind.MUTE,)}

_NOW = Argument(0, Sanction, "due_at")
_DUE = Query(Sanction.objects.filter(due_at__lte=_NOW).select_related("user"))


def in_force() -> QuerySet[Sanction]:
    return Sanction.objects.filter(Q(until=None) | Q(until__gt=timezone.now()), lifted_at=None)


def restricting() -> QuerySet[Sanction]:
    """The mutes, suspensions and bans in force, newest first."""
    found = in_force().filter(kind__in=(Kind.MUTE, Kind.SUSPENSION, Kind.BAN))
    return found.select_related("user", "by").order_by("-created_at")


def readable_by(moderator: User) -> QuerySet[Sanction]:
    """All sanctions but the private notes about the moderator."""
    return Sanction.objects.exclude(user=moderator, kind=Kind.NOTE)


@transaction.atomic
def give(
    by: User,
    user: User,
    kind: str,
    reason: str,
    until: datetime | None = None,
    message: Message | None = None,
    case: Report | None = None,
    note: str = "",
) -> Sanction:
    """Sanctions a user and tells them. With a `case`, nobody else may have claimed that.

    Giving the same again returns the first, and adds only a new `note`, which is for staff.
    """
    checks.text("reason", reason, audit.MAX_REASON_LENGTH, lines=True)
    note = _checked_note(note)
    if kind not in Kind.values:
        raise invalid("kind", "invalid_choice", "There is no such kind of sanction.")
    if case:
        cases.require_may_act(by, case)
    staff.require_impartial(by, user, _match_of(message))
    if (kind == Kind.HIDDEN_MESSAGE) != (message is not None and message.author_id == user.id):
        raise invalid("message", "unfit", "Only a message of this person's can be hidden.")
    sanction = Sanction(user=user, by=by, kind=kind, reason=reason, until=until, message=message)
    sanction.note, sanction.report = note, case.id if case else None
    if message:
        chat.set_hidden(message, hidden=True)  # its match is locked before the user
    if same := _same_as(sanction, User.objects.locked(user)):
        if note not in same.note:
            same.note = f"{same.note}\n{note}".strip()
            same.save(update_fields=["note"])
        return same
    if kind == Kind.RENAME:
        _take_name(sanction)
    if kind in (Kind.RENAME, Kind.HIDDEN_MESSAGE):
        sanction.due_at = until
    if kind == Kind.BAN:
        _hold_clocks(user, sanction.created_at, sanction.created_at + GRACE)
    sanction.save()
    _restrict(user)
    _follow_up_soon(sanction, sanction.created_at)
    _announce(sanction, "sanctioned", reason)
    # A note is about someone, and must go when they are erased.
    why = "" if kind == Kind.NOTE else reason
    audit.record(
        by,
        kind,
        why,
        user=user,
        match_id=_match_of(message),
        target=sanction.id,
        detail=sanction.summary,
    )
    return sanction


@transaction.atomic
def lift(by: User, sanction: Sanction, reason: str, note: str = "") -> None:
    """Ends a sanction. Its person reads the `reason`, and only staff the `note`."""
    reason = checks.text("reason", reason, audit.MAX_REASON_LENGTH, lines=True)
    words = {"lift_reason": reason, "lift_note": _checked_note(note)}
    staff.require_impartial(by, sanction.user, _match_of(sanction.message))
    if not in_force().filter(pk=sanction.pk).update(lifted_at=timezone.now(), due_at=None, **words):
        raise invalid("sanction", "over", "This has ended or was lifted already.")
    _undo(sanction)
    _restrict(sanction.user)
    _follow_up_soon(sanction, timezone.now())
    inbox.mark_lifted(sanction.user, sanction.id)
    _announce(sanction, "sanction_lifted", reason)
    audit.record(
        by, "lift", reason, user=sanction.user, target=sanction.id, detail=sanction.summary
    )


@on_one_thread
def sweep() -> bool:
    """Follows up suspensions and bans, takes seats after their hour, and undoes what has ended."""
    fairness.interleave(lambda: _DUE.rows(timezone.now()), _try_to_follow_up)
    return False


def _same_as(new: Sanction, stored: User) -> Sanction | None:
    """Finds the sanction in force that `new` would only repeat."""
    same = in_force().filter(user=stored, kind=new.kind, message=new.message)
    if new.until is None:
        same = same.filter(until=None)
    else:  # a length counts from when its form arrives
        same = same.filter(until__range=(new.until - REPEAT, new.until + REPEAT))
    if new.kind == Kind.RENAME:
        return same.filter(given_name=stored.username).first()
    if new.kind in (Kind.WARNING, Kind.NOTE):
        same = same.filter(created_at__gt=new.created_at - REPEAT)
    return (same if new.message else same.filter(reason=new.reason)).first()


def _follow_up_soon(sanction: Sanction, now: datetime) -> None:
    """Follows up a suspension or a ban after the commit. If that is cut short, the sweep will."""
    if sanction.kind in RESTRICTS["suspended"]:
        Sanction.objects.filter(pk=sanction.pk).update(due_at=now)
        transaction.on_commit(lambda: _begin_follow_up(sanction), robust=True)


def _begin_follow_up(sanction: Sanction) -> None:
    """Does a small job now. A large one, or one for several people, is left to the worker."""
    if _due().exclude(user=sanction.user).exists() or suspensions.is_large_job(sanction.user):
        nudge(TASK)
    elif stored := _due().filter(pk=sanction.pk).first():
        list(_try_to_follow_up(stored))


def _due() -> QuerySet[Sanction]:
    return Sanction.objects.filter(due_at__lte=timezone.now()).select_related("user")


def _try_to_follow_up(sanction: Sanction) -> Iterator[None]:
    try:
        yield from _follow_up(sanction)
    except Exception:  # one must not hold up the others
        logger.exception("Sanction %s failed, and the next sweep will try again.", sanction.pk)


def _follow_up(sanction: Sanction) -> Iterator[None]:
    # If it is lifted meanwhile, that has work of its own, which must stay due.
    row = Sanction.objects.filter(pk=sanction.pk, lifted_at=sanction.lifted_at)
    if sanction.kind in RESTRICTS["suspended"]:
        due_at = yield from suspensions.follow_up(sanction)
        with transaction.atomic():
            row.update(due_at=due_at)
        return
    with transaction.atomic():
        if row.filter(due_at__isnull=False).update(due_at=None):
            _undo(sanction)


def _hold_clocks(user: User, start: datetime, end: datetime) -> None:
    """Stops a banned user's clocks. A second ban within the hour makes the stop longer."""
    is_held = user.held_until is not None and user.held_until > start
    _change(user, held_from=user.held_from if is_held else start, held_until=end)


def _restrict(user: User) -> None:
    """Copies the sanction that lasts longest to the user, where every request finds it."""
    User.objects.locked(user)
    theirs = in_force().filter(user=user).order_by(F("until").desc(nulls_first=True), "-created_at")
    for name, kinds in RESTRICTS.items():
        longest = theirs.filter(kind__in=kinds).first()
        until, reason = (longest.until or FOR_GOOD, longest.reason) if longest else (None, "")
        _change(user, **{f"{name}_until": until, f"{name}_reason": reason})


def _take_name(sanction: Sanction) -> None:
    """Gives the user a neutral name, and keeps the old one from everyone for 90 days."""
    stored = User.objects.locked(sanction.user)
    sanction.former_name = stored.username
    sanction.given_name = f"player-{secrets.token_hex(4)}"
    _rename(sanction.user, sanction.given_name)
    _change(sanction.user, former_name_key=stored.former_name_key or stored.username_key)
    reserved_names.reserve(sanction.former_name, None)


def _undo(sanction: Sanction) -> None:
    user = sanction.user
    others = in_force().filter(user=user, kind=sanction.kind).exclude(pk=sanction.pk)
    message = sanction.message
    if message and message.author_id and not others.filter(message=message).exists():
        chat.set_hidden(message, hidden=message.cleanup_steps.filter(status="done").exists())
    if sanction.kind == Kind.BAN and user.held_until and not others.exists():
        _change(user, held_until=min(user.held_until, timezone.now()))
    if sanction.kind == Kind.RENAME and not User.objects.named(sanction.former_name):
        reserved_names.reserve(sanction.former_name, user)
        if user.username == sanction.given_name:
            _rename(user, sanction.former_name)


def _rename(user: User, name: str) -> None:
    account_profile.update(user, username=name)
    transaction.on_commit(lambda: profile.touch_matches(user))


def _announce(sanction: Sanction, news: str, reason: str) -> None:
    if sanction.kind != Kind.NOTE:
        until = sanction.until and timestamp(sanction.until)
        facts = {"sanction": str(sanction.id), "kind": sanction.kind, "until": until}
        facts["reason"] = reason
        outbox.tell(sanction.user, news, facts)
        guardians.pass_on_sanction(sanction.user, news, facts)


def _checked_note(note: str) -> str:
    return checks.text("note", note, audit.MAX_REASON_LENGTH, required=False, lines=True)


def _match_of(message: Message | None) -> UUID | None:
    return message.match_id if message else None


def _change(user: User, **columns: object) -> None:
    for name, value in columns.items():
        setattr(user, name, value)
    user.save(update_fields=columns)
