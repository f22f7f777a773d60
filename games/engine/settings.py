"""What the players agree on before a match."""

from dataclasses import dataclass
from typing import Literal

Variant = Literal["standard", "open_play"]
OnTimeout = Literal["autoplay", "forfeit"]
Visibility = Literal["private", "public"]
Pause = Literal["nights", "weekends"]

MIN_PLAYERS, MAX_PLAYERS = 2, 4
MAX_GAMES = 9
DAY_SECONDS = 24 * 60 * 60
LONG_TURN_SECONDS = DAY_SECONDS // 2  # ratings and vacation need turns this long
LONG_WITH_RESERVE_SECONDS = 60 * 60  # or this long, if the reserve makes up the rest
MAX_TURN_SECONDS = 30 * DAY_SECONDS
MAX_RESERVE_SECONDS = 30 * DAY_SECONDS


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
    reserve_seconds: int = 0  # each seat's, for the whole match
    pauses: tuple[Pause, ...] = ()

    def __post_init__(self) -> None:
        """Puts `pauses` in one order, so that equal clocks compare equal however they came."""
        object.__setattr__(self, "pauses", tuple(sorted(set(self.pauses))))
