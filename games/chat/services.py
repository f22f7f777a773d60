"""Writing, reading, hiding and erasing chat, each under the match's lock."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery
from django.db.models.functions import Coalesce

from accounts.lib import checks
from accounts.models import User
from games import meeting_policy
from games.chat import selectors
from games.chat.models import MAX_LENGTH, Bookmark, Message
from games.models import Match, Seat
from games.notifications import inbox, outbox
from games.store import index, log
from games.store.log import MatchId
from games.store.table import Table


def send(user: User, match_id: MatchId, text: str) -> Message:
    text = checks.text("text", text, MAX_LENGTH, lines=True)
    meeting_policy.require_may_talk(user)
    with log.locked(match_id) as table:
        selectors.require_player(table, user)
        number = selectors.last_number(match_id) + 1
        message = Message.objects.create(match=table.match, number=number, author=user, text=text)
        counts = [seat.unread_messages for seat in table.seats]
        recount(table)
        for seat, before in zip(table.seats, counts, strict=True):
            if seat.user and seat.user != user and seat.unread_messages > before:
                outbox.message_sent(table, user, seat.user)
        index.touch(table.match)
    return message


def mark_read(user: User, match_id: MatchId, number: int | None = None) -> Table:
    """Marks the chat as read up to `number`. It never moves back, whatever a slow device says."""
    with log.locked(match_id) as table:
        selectors.require_player(table, user)
        last = selectors.last_number(match_id)
        number = last if number is None else min(number, last)
        if number > selectors.read_up_to(match_id, user):
            Bookmark.objects.update_or_create({"number": number}, match=table.match, user=user)
            recount(table)
    return table


@transaction.atomic
def set_hidden(message: Message, *, hidden: bool) -> None:
    match = log.locked_row(message.match_id)
    message.hidden = hidden
    message.save(update_fields=["hidden"])
    _recount(match, match.seats.all())
    index.touch(match)


def erase(author: User) -> None:
    """Empties the author's messages, one match at a time. If cut short, call it again."""
    for match_id in set(author.messages.values_list("match", flat=True)):
        with transaction.atomic():
            match = log.locked_row(match_id)
            author.messages.filter(match=match_id).update(author=None, text="", hidden=True)
            _recount(match, match.seats.all())
            index.touch(match)


def recount(table: Table) -> None:
    """Brings every seat's unread count up to date. Call it on a locked table."""
    _recount(table.match, table.seats)


@transaction.atomic
def recount_in(match_id: MatchId) -> None:
    match = log.locked_row(match_id)
    _recount(match, match.seats.all())


def recount_for(reader: User, author: User | None = None) -> None:
    """Counts again after a change in whom the reader hears: `author`, or anyone.

    A match that is over, with nothing unread, is left as it is.
    """
    read = Bookmark.objects.filter(user=reader, match=OuterRef(OuterRef("match"))).values("number")
    said = Message.objects.filter(match=OuterRef("match"), number__gt=Coalesce(Subquery(read), 0))
    said = said.filter(author=author) if author else said.exclude(author=reader)
    seats = reader.seats.filter(Exists(said)).values_list("match", flat=True)
    for match_id in seats.filter(ended_at=None).union(seats.filter(unread_messages__gt=0)):
        recount_in(match_id)


def _recount(match: Match, seats: Iterable[Seat]) -> None:
    for seat in seats:
        count = selectors.unread(match.id, seat.user).count() if seat.user else 0
        if count != seat.unread_messages:
            index.save_changes(seat, {"unread_messages": count})
            index.touch(match)
            if seat.user and not count:
                inbox.mark_chat_read(seat.user, match.id)
