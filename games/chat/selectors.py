"""Who reads which messages."""

from django.db.models import Exists, QuerySet
from django.utils.translation import gettext as _

from accounts.lib.compiled import Argument, Query
from accounts.lib.errors import Refusal
from accounts.models import User
from games import access, meeting_policy
from games.chat.models import Bookmark, Message
from games.engine.payloads import Json
from games.models import Match, Seat
from games.store.log import MatchId
from games.store.table import Table

_MATCH, _READER = Argument(0, Match, "id"), Argument(1, User, "id")
# Each gives one row at most.
_LAST_NUMBER = Query(
    Message.objects.filter(match=_MATCH).order_by("-number").values_list("number")[:1]
)
_BOOKMARK = Query(Bookmark.objects.filter(match=_MATCH, user=_READER).values_list("number"))


def players(match_id: MatchId) -> QuerySet[Seat]:
    """Gives the seats in the chat. Guests are not, or one could write to anyone by inviting."""
    return Seat.objects.filter(match_id=match_id, user__isnull=False).exclude(status="invited")


def require_player(table: Table, user: User) -> None:
    if table.seats[access.own_seat(table, user)].status == "invited":
        raise Refusal("forbidden", _("Join the match to take part in its chat."))


def said_at(match_id: MatchId, reader: User) -> QuerySet[Message]:
    """Gives a player the match's messages, oldest first, blocks aside. Others get none."""
    messages = meeting_policy.shown(Message.objects.filter(match_id=match_id))
    is_player = Exists(players(match_id).filter(user=reader))
    return messages.filter(is_player).select_related("author").order_by("number")


def visible(match_id: MatchId, reader: User) -> QuerySet[Message]:
    return meeting_policy.heard_by(reader, said_at(match_id, reader))


def last_number(match_id: MatchId) -> int:
    return sum(number for (number,) in _LAST_NUMBER.values(match_id))


def read_up_to(match_id: MatchId, reader: User) -> int:
    return sum(number for (number,) in _BOOKMARK.values(match_id, reader.id))


def unread(match_id: MatchId, reader: User) -> QuerySet[Message]:
    others = visible(match_id, reader).exclude(author=reader)
    return others.filter(number__gt=read_up_to(match_id, reader))


def message_view(message: Message) -> Json:
    return {
        "id": message.id,
        "match": message.match_id,
        "number": message.number,
        "user_id": message.author_id,
        "username": message.author and message.author.username,
        "is_bot": bool(message.author and message.author.is_bot),
        "text": "" if message.hidden else message.text,
        "at": message.at,
    }
