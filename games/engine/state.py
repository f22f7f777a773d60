"""A match at one moment. It holds every hidden card: only `view` may hand parts of it out."""

from dataclasses import dataclass, field
from typing import Literal, cast

from games.engine.cards import Cards, Piles
from games.engine.events import (
    DeadlineMoved,
    GameFinished,
    GameStarted,
    MovePlayed,
    PlayerForfeited,
)
from games.engine.settings import Settings

Status = Literal["waiting", "active", "finished", "aborted", "annulled"]
SeatStatus = Literal["open", "invited", "playing", "resigned", "timed_out", "removed"]
LapseReason = Literal["declined", "withdrawn", "played_on", "forfeit"]
Ending = Literal[
    "played_out",
    "resigned",
    "timed_out",
    "removed",
    "agreed",
    "moderator",
    "creator_left",
    "creator_removed",
    "expired",
    "cancelled",
]


@dataclass(frozen=True, slots=True)
class Seat:
    status: SeatStatus = "open"
    entropy: str = ""
    bot: str | None = None
    misses: int = 0  # turns missed in a row
    wants_abort: bool = False
    reserve_used: int = 0  # seconds


@dataclass(frozen=True, slots=True)
class Lapse:
    """How the last offer to abort came to nothing."""

    reason: LapseReason
    seat: int  # who declined, withdrew, played on or forfeited
    turn: int


@dataclass(frozen=True, slots=True)
class Game:
    number: int
    first_seat: int
    to_move: int
    deck: Cards = field(repr=False)  # what is left, next card first
    hands: tuple[Cards, ...] = field(repr=False)
    open: Cards
    scores: tuple[int, ...]
    waterhole: Piles = field(default_factory=Piles)
    gone: Piles = field(default_factory=Piles)


@dataclass(frozen=True, slots=True)
class State:
    settings: Settings
    first_seat: int
    secrets: tuple[str, ...] = field(repr=False)
    commitments: tuple[str, ...]
    seats: tuple[Seat, ...]
    status: Status = "waiting"
    game: Game | None = None
    moves: tuple[MovePlayed, ...] = field(default=(), repr=False)  # across all games
    results: tuple[GameFinished, ...] = ()
    forfeits: tuple[PlayerForfeited, ...] = ()
    extensions: tuple[DeadlineMoved, ...] = ()  # of the current turn
    ranks: tuple[int, ...] | None = None
    unrated_reason: str | None = None  # why it is not rated, though that was asked for
    deals: tuple[GameStarted, ...] = field(default=(), repr=False)
    abort_reason: str | None = None
    abort_lapse: Lapse | None = None

    @property
    def turn(self) -> int:
        return len(self.moves) + 1

    @property
    def to_move(self) -> int | None:
        return self.game.to_move if self.game and self.status == "active" else None

    @property
    def is_over(self) -> bool:
        return self.status not in ("waiting", "active")

    @property
    def ending(self) -> Ending | None:
        """Why the match is over. An annulment strikes out the result, and leaves this."""
        if self.status == "aborted":
            return cast(Ending, self.abort_reason)
        if not self.is_over:
            return None
        return "played_out" if self.ended_by is None else self.forfeits[-1].reason

    @property
    def ended_by(self) -> int | None:
        """The seat whose forfeit ended the match before its last card."""
        has_result = self.status in ("finished", "annulled")
        cut_short = has_result and self.forfeits and len(self.results) < self.settings.games
        return self.forfeits[-1].seat if cut_short else None

    @property
    def totals(self) -> tuple[int, ...]:
        seats = range(len(self.seats))
        return tuple(sum(result.scores[seat] for result in self.results) for seat in seats)

    @property
    def winners(self) -> tuple[int, ...]:
        return tuple(seat for seat, rank in enumerate(self.ranks or ()) if rank == 1)

    @property
    def entropy(self) -> tuple[str, ...]:
        return tuple(seat.entropy for seat in self.seats)

    @property
    def has_abort_offer(self) -> bool:
        return any(seat.wants_abort for seat in self.seats)

    @property
    def people(self) -> list[int]:
        """The seats where a person still plays."""
        return [seat for seat in self.seats_that_are("playing") if not self.seats[seat].bot]

    def time_given(self, reason: str) -> int:
        """The seconds that were added to this turn for one reason."""
        return sum(each.seconds for each in self.extensions if each.reason == reason)

    def reserve_left(self, seat: int) -> int:
        """The seconds of reserve that the seat had after its last move."""
        return self.settings.reserve_seconds - self.seats[seat].reserve_used

    def seats_that_are(self, status: SeatStatus) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.status == status]
