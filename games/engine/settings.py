"""What the players agree on before a match."""

from dataclasses import dataclass
from typing import Literal

Variant = Literal["standard", "open_play"]
OnTimeout = Literal["autoplay", "forfeit"]
Visibility = Literal["private", "public"]

MIN_PLAYERS, MAX_PLAYERS = 2, 4
MAX_GAMES = 9
DAY_SECONDS = 24 * 60 * 60
LONG_TURN_SECONDS = DAY_SECONDS // 2  # ratings and vacation need turns this long
MAX_TURN_SECONDS = 30 * DAY_SECONDS


@dataclass(frozen=True, slots=True)
class Settings:
    players: int = 2
    games: int = 1
    variant: Variant = "standard"
    first_seat: int | None = None  # None: drawn by lot
    turn_seconds: int = 2 * DAY_SECONDS
    on_timeout: OnTimeout = "autoplay"
    visibility: Visibility = "private"
    rated: bool = False
