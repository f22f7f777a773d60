"""Everything that can happen in a match.

Events are stored for ever. They hold seat numbers, never names, and they state outcomes as facts,
so that replaying them does not depend on today's rules.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

from games.engine.cards import Animal, Cards
from games.engine.settings import Settings

ForfeitReason = Literal["resigned", "timed_out", "removed"]
Span = tuple[int, int]  # from and until, in Unix time


@dataclass(frozen=True, slots=True)
class Move:
    animal: Animal
    count: int
    from_open: int = 0


@dataclass(frozen=True, slots=True)
class Capture:
    animal: Animal
    count: int


@dataclass(frozen=True, slots=True)
class MatchCreated:
    type: ClassVar = "match_created"
    settings: Settings
    first_seat: int
    secrets: tuple[str, ...]
    commitments: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PlayerJoined:
    type: ClassVar = "player_joined"
    seat: int
    entropy: str = ""
    bot: str | None = None


@dataclass(frozen=True, slots=True)
class PlayerInvited:
    type: ClassVar = "player_invited"
    seat: int


@dataclass(frozen=True, slots=True)
class PlayerLeft:
    type: ClassVar = "player_left"
    seat: int


@dataclass(frozen=True, slots=True)
class GameStarted:
    type: ClassVar = "game_started"
    game_number: int
    rules_version: int
    first_seat: int
    deck: Cards  # all 64, as shuffled
    hands: tuple[Cards, ...]
    open: Cards


@dataclass(frozen=True, slots=True)
class MovePlayed:
    type: ClassVar = "move_played"
    game_number: int
    turn: int
    seat: int
    animal: Animal
    count: int
    from_open: int
    captured: Capture | None
    drew: Cards
    open: Cards  # the row once refilled
    auto: bool
    reserve_used: int = 0  # the seconds that this turn took from the seat's reserve
    planned: bool = False  # its player had left it ready

    @property
    def move(self) -> Move:
        return Move(self.animal, self.count, self.from_open)

    @property
    def by_hand(self) -> bool:
        """Whether whoever holds the seat was there to make it, and so saw the table."""
        return not (self.auto or self.planned)


@dataclass(frozen=True, slots=True)
class GameFinished:
    type: ClassVar = "game_finished"
    game_number: int
    scores: tuple[int, ...]
    secret: str


@dataclass(frozen=True, slots=True)
class PlayerForfeited:
    type: ClassVar = "player_forfeited"
    seat: int
    turn: int
    reason: ForfeitReason


CLOCK_SET_BACK = "clock"  # a reason: the turn had begun in the future, and starts again here
RULINGS = ("moderator", "review", "repair")  # the reasons for more time that come from the staff


@dataclass(frozen=True, slots=True)
class DeadlineMoved:
    type: ClassVar = "deadline_moved"
    reason: str  # outage, vacation, more_time, moderator, repair, review or clock
    seconds: int  # negative when a vacation ends early, or the clock goes back
    seat: int | None = None  # who gave the time, or went away
    paused_until: int | None = None  # a vacation's end, in Unix time
    # With a reserve or pauses: all the spans in which `reason` stops this turn's clock.
    stops: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class AbortOffered:
    type: ClassVar = "abort_offered"
    seat: int


@dataclass(frozen=True, slots=True)
class AbortWithdrawn:
    type: ClassVar = "abort_withdrawn"
    seat: int


@dataclass(frozen=True, slots=True)
class AbortDeclined:
    type: ClassVar = "abort_declined"
    seat: int


@dataclass(frozen=True, slots=True)
class MatchFinished:
    type: ClassVar = "match_finished"
    totals: tuple[int, ...]
    ranks: tuple[int, ...]
    winners: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class MatchUnrated:
    type: ClassVar = "match_unrated"
    reason: str


@dataclass(frozen=True, slots=True)
class MatchAborted:
    type: ClassVar = "match_aborted"
    reason: str


@dataclass(frozen=True, slots=True)
class MatchAnnulled:
    type: ClassVar = "match_annulled"
    reason: str


Event = (
    MatchCreated
    | PlayerJoined
    | PlayerInvited
    | PlayerLeft
    | GameStarted
    | MovePlayed
    | GameFinished
    | PlayerForfeited
    | DeadlineMoved
    | AbortOffered
    | AbortWithdrawn
    | AbortDeclined
    | MatchFinished
    | MatchUnrated
    | MatchAborted
    | MatchAnnulled
)
