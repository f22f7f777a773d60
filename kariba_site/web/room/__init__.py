"""Everything around the table: the waiting room, the chat, and what a player can do but move."""
