"""Writing down who must be told what, in the transaction of its cause."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts import preferences
from accounts.emails import account_mail
from accounts.lib import compiled
from accounts.lib.background import nudge
from accounts.models import User
from games.engine import events
from games.engine.payloads import Json
from games.engine.rules import CREATOR
from games.notifications import audience, inbox, reminders
from games.notifications.models import Delivery, Notification
from games.store.table import Entry, Table

TASK = account_mail.TASK


def caused_by(table: Table, added: Sequence[Entry]) -> list[compiled.Write]:
    """Gives the insert of the notifications that these new entries cause, to store with them."""
    now = added[-1].at
    news = [*_news(table, added), *_your_turn(table, added)]
    for place, notification in enumerate(news):
        notification["at"] = now + timedelta(microseconds=place)  # the inbox keeps their order
        notification.setdefault("due_at", now)
    if not (rows := [*news, *_reminder(table, added, now)]):
        return []
    nudge(TASK)
    return [compiled.inserting(Notification, rows)]


def seat_freed(table: Table, leaver: User, status: str, by: User | None, reason: str = "") -> None:
    """Tells of a seat that was just freed before the start, where `leaver` had that `status`.

    `by` is the player who did it, and is not told. With none, a sanction or an erasure did it.
    """
    host, was_invited = table.seats[CREATOR].user, status == "invited"
    if host and by != host:
        kind = "invitation_declined" if was_invited and by == leaver else "player_left"
        data: Json = {"reason": reason} if reason else {}
        if was_invited and _invitations(table, [leaver]).filter(data__rematch=True).exists():
            data["rematch"] = True
        _tell_at(table, host, kind, actor=leaver, data=data or None)
    if by and by != leaver:  # a withdrawn invitation leaves nothing to look at
        _tell_at(
            table,
            leaver,
            "removed",
            actor=host,
            data={"was_invited": was_invited},
            read=was_invited,
        )


def rematch_offered(table: Table, guests: Sequence[User]) -> None:
    """Has the invitations that were just stored say that the match is a rematch."""
    _invitations(table, guests).update(data={"rematch": True})


def _invitations(table: Table, guests: Sequence[User]) -> QuerySet[Notification]:
    theirs = Notification.objects.filter(user__in=guests, match=table.match, at__isnull=False)
    return theirs.filter(type="invited")


def message_sent(table: Table, author: User, reader: User) -> None:
    """Tells of a message in the chat, unless the last one's notification is still unread."""
    if not inbox.of(reader).filter(read=False, match=table.match, type="message").exists():
        _tell_at(table, reader, "message", actor=author)


def _tell_at(table: Table, user: User, kind: str, **more: object) -> None:
    now, row = timezone.now(), _row(kind, user, table, table.position.last.seq, None)
    Notification.objects.create(**row, **more, at=now, due_at=now)
    nudge(TASK)


@transaction.atomic
def tell(
    user: User, kind: str, data: Json | None = None, *, actor: User | None = None
) -> Notification:
    """Stores a notification that is about no match."""
    now = timezone.now()
    nudge(TASK)
    return Notification.objects.create(
        user=user, type=kind, data=data, actor=actor, at=now, due_at=now
    )


def tell_of_club(
    club_id: UUID, kind: str, readers: Iterable[UUID], actor: User | None, data: Json
) -> None:
    """Stores a notification about a club for each of the readers."""
    now = timezone.now()
    alike = {"type": kind, "club_id": club_id, "actor": actor, "data": data or None, "at": now}
    Notification.objects.bulk_create(
        Notification(user_id=reader, **alike, due_at=now) for reader in readers
    )
    nudge(TASK)


@transaction.atomic
def change_preferences(user: User, changes: Json) -> None:
    preferences.change(user, changes)
    reschedule_reminders(user)


def reschedule_reminders(user: User) -> None:
    """Times reminders and held mail again, after a change of preferences or time zone."""
    reminders.reschedule(user)
    now = timezone.now()
    Delivery.objects.filter(held_for=user.pk, attempts=0, due_at__gt=now).update(due_at=now)
    nudge(TASK)


def _news(table: Table, added: Sequence[Entry]) -> list[Json]:
    """One notification of each type for each person: of two causes in one change, the later."""
    rows: dict[tuple[str, int], Json] = {}
    all_calls = audience.of([entry.event for entry in added], table.state)
    for entry, calls in zip(added, all_calls, strict=True):
        for call in calls:
            if user := table.seats[call.seat].user:
                row = _row(call.type, user, table, entry.seq, call.turn)
                row["actor_id"] = None if call.actor is None else table.seats[call.actor].user_id
                row |= {"read": call.is_read, "data": call.data}
                rows[call.type, call.seat] = row if call.is_sent else row | {"due_at": None}
    return list(rows.values())


def _your_turn(table: Table, added: Sequence[Entry]) -> Iterator[Json]:
    if (user := table.mover) and _begins_turn(added):
        yield _about_turn("your_turn", user, table)


def _reminder(table: Table, added: Sequence[Entry], now: datetime) -> Iterator[Json]:
    """The reminder for a new turn or deadline. The last turn's is dropped when it falls due."""
    user, deadline = table.mover, table.deadline
    if not (user and deadline):
        return
    if not _begins_turn(added):
        if not any(isinstance(entry.event, events.DeadlineMoved) for entry in added):
            return
        reminders.withdraw(user, table)
        if reminders.already_given(user, table, deadline):
            return
    yield _about_turn(reminders.TYPE, user, table) | reminders.timing(user, table, deadline, now)


def _about_turn(kind: str, user: User, table: Table) -> Json:
    return _row(kind, user, table, table.position.last.seq, table.state.turn)


def _row(kind: str, user: User, table: Table, seq: int, turn: int | None) -> Json:
    return {"type": kind, "user_id": user.id, "match_id": table.match.id, "seq": seq, "turn": turn}


def _begins_turn(added: Sequence[Entry]) -> bool:
    return any(isinstance(entry.event, events.GameStarted | events.MovePlayed) for entry in added)
