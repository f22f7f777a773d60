"""Everything around the table: the waiting room, the chat, and what a player can do but move."""

from kariba_site.web.room.parts import context
from kariba_site.web.room.waiting import waiting_page

__all__ = ["context", "waiting_page"]
