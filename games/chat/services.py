"""Writing, reading, hiding and erasing chat. Each holds the match's lock."""

from accounts import restrictions
from accounts.models import User
from games import index, log
from games.chat import selectors
from games.chat.models import Bookmark, Message
from games.log import MatchId
from games.table import Table


def send(user: User, match_id: MatchId, text: str) -> Message:
    restrictions.require_not(user, "muted")
    with log.locked(match_id) as table:
        selectors.require_player(table, user)
        number = selectors.last_number(match_id) + 1
        message = Message.objects.create(match=table.match, number=number, author=user, text=text)
        recount(table)
        index.touch(table.match)
    return message


def mark_read(user: User, match_id: MatchId, number: int | None = None) -> Table:
    """It only moves forward, so a slow device cannot make a message unread again."""
    with log.locked(match_id) as table:
        selectors.require_player(table, user)
        last = selectors.last_number(match_id)
        number = last if number is None else min(number, last)
        if number > selectors.read_up_to(match_id, user):
            Bookmark.objects.update_or_create({"number": number}, match=table.match, user=user)
            recount(table)
    return table


def set_hidden(message: Message, *, hidden: bool) -> None:
    with log.locked(message.match_id) as table:
        message.hidden = hidden
        message.save(update_fields=["hidden"])
        recount(table)
        index.touch(table.match)


def erase(author: User) -> None:
    """Each match in a transaction of its own. Call it again if it was cut short."""
    for match_id in set(author.messages.values_list("match", flat=True)):
        with log.locked(match_id) as table:
            author.messages.filter(match=match_id).update(author=None, text="", hidden=True)
            recount(table)
            index.touch(table.match)


def recount(table: Table) -> None:
    """Brings every seat's unread count up to date. Call it on a locked table."""
    for seat in table.seats:
        count = selectors.unread(table.match.id, seat.user).count() if seat.user else 0
        if count != seat.unread_messages:
            index.save_changes(seat, {"unread_messages": count})
            index.touch(table.match)
