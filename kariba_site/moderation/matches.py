"""Reading a match as staff, who see what a watcher does, and ruling on it."""

from collections.abc import Callable, Iterator
from uuid import UUID

from django.db import transaction

from accounts.lib import checks
from accounts.models import User
from games import selectors
from games.chat import selectors as chat
from games.chat.models import Message
from games.engine import view
from games.engine.payloads import Json
from games.services import rulings
from games.store import log
from games.store.table import Table, walk
from kariba_site.moderation import audit, staff

MAX_EXTENSION_HOURS = 30 * 24

CHAT_PAGE = 50  # messages


def timeline(match_id: UUID) -> Iterator[Json]:
    """Each event, with the game as it stood after it."""
    for _before, entry, state in walk(log.entries(match_id)):
        yield {**selectors.entry_view(entry, None), "game": view.state_view(state, None)["game"]}


def rule(
    by: User,
    match_id: UUID,
    action: str,
    ruling: Callable[[Table], None],
    reason: str,
    detail: str = "",
) -> None:
    with log.locked(match_id) as table:
        staff.refuse_if(staff.match_objection(by, match_id))
        audit.record(by, action, reason, match_id=match_id, detail=detail)
        ruling(table)


def extend(by: User, match_id: UUID, hours: int, reason: str) -> None:
    checks.between("hours", hours, 1, MAX_EXTENSION_HOURS)
    detail = f"by {hours} hour{'' if hours == 1 else 's'}"
    rule(by, match_id, "extend", lambda table: rulings.extend(table, hours * 3600), reason, detail)


@transaction.atomic
def read_chat(by: User, match_id: UUID, reason: str, before: int | None = None) -> list[Json]:
    """Gives one page of a chat, oldest first: the latest messages, or those `before` a number."""
    staff.refuse_if(staff.match_objection(by, match_id))
    audit.record(by, "read_chat", reason, match_id=match_id)
    said = Message.objects.filter(match=match_id, author__isnull=False).select_related("author")
    latest = (said.filter(number__lt=before) if before else said).order_by("-number")[:CHAT_PAGE]
    return [
        {**chat.message_view(each), "text": each.text, "hidden": each.hidden}
        for each in reversed(latest)
    ]
