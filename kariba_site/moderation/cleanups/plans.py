"""Turns what a moderator asks for into steps. Nothing here changes anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet

from accounts.lib import checks
from accounts.lib.errors import invalid
from accounts.models import User
from games.chat.models import Message
from games.models import Match, Seat
from kariba_site.moderation import matches, staff
from kariba_site.moderation.models import CleanupStep, Sanction

Action, Kind = CleanupStep.Action, Sanction.Kind

MOST_CHOSEN = 50  # people or matches: one page of a list
SANCTIONS = (Kind.WARNING, Kind.MUTE, Kind.SUSPENSION, Kind.BAN)
RULINGS: dict[str, tuple[str, ...]] = {  # with the statuses of the matches that each fits
    Action.ABORT: ("waiting", "active"),
    Action.ANNUL: ("finished",),
    Action.EXTEND: ("active",),
}


@dataclass(frozen=True, kw_only=True)
class Order:
    """What is to be done about each of some people."""

    people: Sequence[User]
    sanction: str = ""
    until: datetime | None = None
    call_off: bool = False
    abort: bool = False
    hide_since: datetime | None = None
    annul: bool = False
    opponent: User | None = None  # annuls only the matches against this player


def for_people(by: User, order: Order) -> list[CleanupStep]:
    """Plans an order. People whom `by` may not act on get no steps: see `barred`."""
    _check_number("people", order.people)
    if order.sanction:
        checks.choice("sanction", order.sanction, SANCTIONS)
    left_out = barred(by, order.people)
    people = sorted(set(order.people) - set(left_out), key=lambda each: each.pk)  # order of locks
    steps = [step for user in people for step in _about(user, order)]
    # Two of the people may share a match, which is ruled on once.
    once = {(it.action, it.match_id, it.action in RULINGS or it.user_id): it for it in steps}
    return list(once.values())


def for_matches(match_ids: Sequence[UUID], action: str, hours: int | None) -> list[CleanupStep]:
    """Plans one ruling on each of the matches that it fits."""
    _check_number("matches", match_ids)
    checks.choice("ruling", action, list(RULINGS))
    if action == Action.EXTEND:
        checks.between("hours", hours or 0, 1, matches.MAX_EXTENSION_HOURS)
    fitting = Match.objects.filter(pk__in=match_ids, status__in=RULINGS[action])
    return [
        CleanupStep(action=action, match_id=each, hours=hours if action == Action.EXTEND else None)
        for each in fitting.order_by("created_at").values_list("pk", flat=True)
    ]


def barred(by: User, people: Sequence[User]) -> dict[User, str]:
    """Gives those of the people whom `by` must leave to someone else, and why."""
    return {user: why for user in people if (why := staff.objection(by, user))}


def messages_of(user_id: UUID | None, since: datetime | None) -> QuerySet[Message]:
    return Message.objects.filter(author=user_id, at__gte=since)


def _about(user: User, order: Order) -> Iterator[CleanupStep]:
    """Yields the steps about one person, with those first that others would notice first."""
    seated = user.seats.filter(status="playing")
    if order.sanction:
        yield CleanupStep(action=Action.SANCTION, user=user)
    if order.call_off:
        yield from _in_each(seated.filter(match__status="waiting"), Action.CALL_OFF, user)
    if order.abort:
        yield from _in_each(seated.filter(match__status="active"), Action.ABORT, user)
    if since := order.hide_since:
        for each in messages_of(user.pk, since).values_list("match", flat=True).distinct():
            yield CleanupStep(action=Action.HIDE, user=user, match_id=each, since=since)
    if order.annul:
        rated = user.seats.filter(match__status="finished", match__rated=True)
        if order.opponent:
            rated = rated.filter(match__in=order.opponent.seats.exclude(user=user).values("match"))
        yield from _in_each(rated, Action.ANNUL, user)


def _in_each(seats: QuerySet[Seat], action: str, user: User) -> Iterator[CleanupStep]:
    for match_id in seats.order_by("-match__updated_at").values_list("match", flat=True):
        yield CleanupStep(action=action, user=user, match_id=match_id)


def _check_number(field: str, chosen: Sequence[object]) -> None:
    if not 1 <= len(chosen) <= MOST_CHOSEN:
        raise invalid(field, "number", f"Choose from 1 to {MOST_CHOSEN} {field}.")
