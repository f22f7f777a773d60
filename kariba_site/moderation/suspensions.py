"""What a suspension or a ban changes in matches, beyond what `meeting_policy` decides on reading.

It is done after the sanction's own transaction, a match at a time, and may be done twice.
"""

from collections.abc import Generator, Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.lib.background import nudge
from accounts.models import User
from games import meeting_policy
from games.chat import services as chat
from games.chat.models import Bookmark
from games.clocks import heartbeat
from games.clubs import services as clubs
from games.engine.rules import CREATOR
from games.models import Seat
from games.notifications import outbox
from games.notifications.models import Delivery, Notification
from games.services import plans, rulings
from games.store import index, log, outages
from games.store.broken_matches import RECHECK, left_to_newer_release, postponed_if_bad
from kariba_site.moderation.models import Sanction

GRACE = timedelta(hours=1)  # between the sanction and the loss of any seat
SMALL_JOB = 10  # matches that a moderator's request may wait for


def is_large_job(user: User) -> bool:
    """Says whether following up would change too many matches to do it within a request."""
    live = set(_live_seats(user).values_list("match", flat=True)[: SMALL_JOB + 1])
    return len(live) > SMALL_JOB or len(live | _with_unread_messages_of(user)) > SMALL_JOB


def follow_up(sanction: Sanction) -> Generator[None, None, datetime | None]:
    """Does what is due for a suspension or a ban, yielding after each match.

    It returns when more will be due.
    """
    is_new = sanction.due_at is not None and sanction.due_at <= sanction.created_at
    if is_new or not sanction.is_in_force:
        yield from _refresh(sanction.user, end_plans=is_new)
    if not sanction.is_in_force:
        _send_invitations_again(sanction.user)
        clubs.replace_banned(sanction.user)
        return None
    if (wait := _grace_left(sanction)) <= timedelta(0):
        clubs.replace_banned(sanction.user)
        yield from _take_seats(sanction)
        if not _seats_to_take(sanction).exists():
            return sanction.until
        wait = RECHECK  # a match failed, or is set aside
    again = timezone.now() + wait
    return min(again, sanction.until or again)


def _refresh(user: User, *, end_plans: bool) -> Iterator[None]:
    """Counts unread messages again, and tells devices that the user's live matches changed."""
    for match_id in _with_unread_messages_of(user):
        chat.recount_in(match_id)
        yield
    for match_id in list(_live_seats(user).values_list("match", flat=True)):
        with transaction.atomic():
            match = log.locked_row(match_id)
            index.touch(match)
            if end_plans:
                plans.end_for_suspension(match, user)
        yield


def _with_unread_messages_of(author: User) -> set[log.MatchId]:
    read = Bookmark.objects.filter(
        match=OuterRef("match"), user=OuterRef("user"), number__gte=OuterRef(OuterRef("number"))
    )
    readers = Seat.objects.filter(~Exists(read), match=OuterRef("match"), user__isnull=False)
    unread = author.messages.filter(Exists(readers.exclude(user=author)))
    return set(unread.values_list("match", flat=True))


@transaction.atomic
def _send_invitations_again(host: User) -> None:
    """Hands out the invitations whose mail and push were dropped while the host was withheld."""
    offers = meeting_policy.on_offer().filter(seats__user=host, seats__number=CREATOR)
    went = Delivery.objects.filter(notification=OuterRef("pk")).exclude(status="cancelled")
    unsent = Notification.objects.filter(~Exists(went), type="invited", read=False, due_at=None)
    guests = Seat.objects.filter(match__in=offers, status="invited").values("user")
    if unsent.filter(user__in=guests, match__in=offers).update(due_at=timezone.now()):
        nudge(outbox.TASK)


def _grace_left(sanction: Sanction) -> timedelta:
    """Nobody can lift a sanction during an outage, or in time that the clock skipped."""
    now, since = heartbeat.accounted_until() or timezone.now(), sanction.created_at
    return GRACE - (now - since - outages.time_down_since(since))


def _live_seats(user: User) -> QuerySet[Seat]:
    live = user.seats.filter(ended_at=None)
    return live.filter(status__in=("playing", "invited"))


def _seats_to_take(sanction: Sanction) -> QuerySet[Seat]:
    """A ban takes every seat. A suspension takes those that hold up someone else's match."""
    seats = _live_seats(sanction.user)
    if sanction.kind == Sanction.Kind.BAN:
        return seats
    return seats.filter(match__status="waiting").exclude(number=CREATOR)


def _take_seats(sanction: Sanction) -> Iterator[None]:
    later = Q(match__postponed_until__gt=timezone.now()) | Q(match__in=left_to_newer_release())
    seats = _seats_to_take(sanction).filter(match__set_aside_at=None).exclude(later)
    for match_id in list(seats.values_list("match", flat=True)):
        with postponed_if_bad(match_id), log.locked(match_id) as table:
            sanction.refresh_from_db(fields=["lifted_at"])
            if sanction.is_in_force and _seats_to_take(sanction).filter(match=match_id).exists():
                rulings.remove(table, sanction.user)
        yield
