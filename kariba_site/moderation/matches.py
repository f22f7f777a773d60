"""A match as staff see it, which is as a watcher does, and what they can do to it."""

from collections.abc import Callable, Iterator
from uuid import UUID

from django.db import transaction

from accounts.models import User
from games import selectors
from games.chat import selectors as chat
from games.chat.models import Message
from games.engine import view
from games.engine.payloads import Json
from games.engine.replay import replay
from games.store import log
from games.store.table import Table
from kariba_site.moderation import audit, staff


def timeline(match_id: UUID) -> Iterator[Json]:
    """Each event, with the game as it stood after it."""
    state = None
    for entry in log.entries(match_id):
        state = replay([entry.event], state)
        yield {**selectors.entry_view(entry, None), "game": view.state_view(state, None)["game"]}


def rule(
    by: User, match_id: UUID, action: str, ruling: Callable[[Table], None], reason: str
) -> None:
    with log.locked(match_id) as table:
        staff.refuse_if(staff.match_objection(by, match_id))
        ruling(table)
        audit.record(by, action, reason, match_id=match_id)


@transaction.atomic
def read_chat(by: User, match_id: UUID, reason: str) -> list[Json]:
    staff.refuse_if(staff.match_objection(by, match_id))
    audit.record(by, "read_chat", reason, match_id=match_id)
    said = Message.objects.filter(match=match_id, author__isnull=False).select_related("author")
    return [
        {**chat.message_view(each), "text": each.text, "hidden": each.hidden}
        for each in said.order_by("number")
    ]
