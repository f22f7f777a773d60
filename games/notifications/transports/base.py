"""What a transport is given, and how it fails.

A transport is a module with `send(delivery, message)`, called with no lock or transaction held.
"""

from dataclasses import dataclass
from datetime import datetime

from games.engine.payloads import Json


@dataclass(frozen=True)
class Message:
    """A notification in its reader's language, built from what that reader may see."""

    type: str
    at: datetime
    title: str
    lines: tuple[str, ...]  # plain text that may hold users' names
    url: str
    data: Json  # for programs: `match` (an id or null), and facts such as `turn` and `deadline`


class TryLater(Exception):
    """The attempt failed, and another may work. The text is shown to the user: no secrets."""

    def __init__(self, reason: str, seconds: float = 0) -> None:
        super().__init__(reason)
        self.seconds = seconds  # the least wait that the other side asked for


class GiveUp(Exception):
    """No further attempt can work."""
