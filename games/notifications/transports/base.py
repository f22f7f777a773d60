"""What a transport is given, and how it fails.

A transport is a module with `send(delivery, message)`, called with no lock or transaction held.
The worker gives it all that it needs, so that its thread never opens a database connection.
"""

from dataclasses import dataclass
from datetime import datetime

from accounts.lib.send_errors import GiveUp, TryLater
from games.engine.payloads import Json

__all__ = ["GiveUp", "Gone", "Message", "TryLater"]


class Gone(GiveUp):
    """The receiver says that it will never take a message again."""


@dataclass(frozen=True)
class Message:
    """A notification in its reader's language, built from what that reader may see."""

    type: str
    at: datetime
    title: str
    lines: tuple[str, ...]  # plain text that may hold users' names
    url: str
    data: Json  # for programs: `match` (an id or null), and facts such as `turn` and `deadline`
    turns_waiting: int | None = None  # in all the reader's matches, for a push's badge
