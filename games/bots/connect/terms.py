"""Which invitations a bot takes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

from games.engine.payloads import Json
from games.engine.settings import MAX_PLAYERS, MAX_TURN_SECONDS, MIN_PLAYERS, Variant


@dataclass(frozen=True)
class Terms:
    variants: Collection[str] = get_args(Variant)
    players: Collection[int] = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    min_turn_seconds: int = 1
    max_turn_seconds: int = MAX_TURN_SECONDS
    max_matches: int = 100

    def objection(self, settings: Json, matches: int) -> str | None:
        """Gives the API's reason for declining, or None. `matches` counts those under way."""
        if settings["variant"] not in self.variants or settings["players"] not in self.players:
            return "variant"
        if settings["rated"]:
            return "other"
        if settings["turn_seconds"] < self.min_turn_seconds:
            return "too_fast"
        if settings["turn_seconds"] > self.max_turn_seconds:
            return "too_slow"
        return "later" if matches >= self.max_matches else None
