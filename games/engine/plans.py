"""Plans: moves that a player leaves ready while others are to move.

A plan is no event. The log learns of it only when one of its options is played.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from games.engine import game, rules
from games.engine.cards import OPEN_ROW_SIZE, Animal, Cards, Piles
from games.engine.errors import IllegalMove, MatchNotActive, StaleTurn, gettext_noop
from games.engine.events import Capture, Event, Move
from games.engine.payloads import Json, plain
from games.engine.state import State

MAX_OPTIONS = 8
USUAL_CHASE = 2  # a plan that settles for one card loses noticeably more games

Outcome = Literal["played", "none_fitted", "game_over", "forfeit", "suspended"]


@dataclass(frozen=True, slots=True)
class Option:
    """A move, with the fewest cards that it must chase. With 0, it is played whatever happens."""

    animal: Animal
    count: int
    from_open: int = 0
    min_chase: int = 0

    @property
    def move(self) -> Move:
        return Move(self.animal, self.count, self.from_open)


@dataclass(frozen=True, slots=True)
class Plan:
    turn: int  # the one at which it was made
    for_turn: int  # the planner's next
    game_number: int
    options: tuple[Option, ...]


@dataclass(frozen=True, slots=True)
class Trial:
    """What an option would do at one moment."""

    option: Option
    legal: bool  # only a change in the open row can make it illegal
    captures: Capture | None

    @property
    def fits(self) -> bool:
        chased = self.captures.count if self.captures else 0
        return self.legal and chased >= self.option.min_chase


def make(state: State, seat: int, turn: int, options: Sequence[Option]) -> Plan:
    """Checks a plan. It may count on open cards that are yet to be turned up."""
    current = rules.require_active(state)
    if seat not in state.people:
        raise MatchNotActive(gettext_noop("You have forfeited this match."))
    rules.require_turn(state, turn)
    if seat == current.to_move:
        raise StaleTurn(gettext_noop("It is your turn, so make a move and not a plan."))
    if not 1 <= len(options) <= MAX_OPTIONS:
        words = gettext_noop("A plan has 1 to %(most)s options, and this has %(count)s.")
        raise IllegalMove(words, most=MAX_OPTIONS, count=len(options))
    for number, option in enumerate(options, 1):
        try:
            _check(option, current.hands[seat], current.open)
        except IllegalMove as error:
            words = gettext_noop("Option %(number)s: %(why)s")
            raise IllegalMove(words, number=number, why=error) from None
    turns_to_wait = (seat - current.to_move) % len(state.seats)
    return Plan(turn, turn + turns_to_wait, current.number, tuple(options))


def any_chase(hand: Sequence[int], at_least: int = USUAL_CHASE) -> tuple[Option, ...]:
    """Every move of the hand, each if it chases `at_least` cards: one option for each card.

    Those that spend fewer cards come first, and then the stronger animals.
    """
    return tuple(
        Option(animal, count, 0, at_least)
        for count in range(1, len(hand) + 1)
        for animal in reversed(Animal)
        if hand.count(animal) >= count
    )


def try_out(options: Sequence[Option], hand: Cards, row: Cards, waterhole: Piles) -> list[Trial]:
    """What each option would do with these cards. The first that fits is the one to be played."""
    legal = game.legal_moves(hand, row)
    return [
        Trial(each, True, game.capture_by(each.move, waterhole))
        if each.move in legal
        else Trial(each, False, None)
        for each in options
    ]


def trials(state: State, seat: int, options: Sequence[Option]) -> list[Trial]:
    """What each option would do if it were the seat's turn."""
    current = rules.require_active(state)
    return try_out(options, current.hands[seat], current.open, current.waterhole)


def preview(view: Json, options: Sequence[Option]) -> Json:
    """`trials_view` for options that are not stored yet, from the planner's view of the match."""
    shown = view["game"]
    hand, row = (tuple(map(Animal, shown[name])) for name in ("hand", "open"))
    return trials_view(try_out(options, hand, row, Piles(tuple(shown["waterhole"]))))


def trials_view(tried: Sequence[Trial]) -> Json:
    """The options as their planner sees them, with the place of the first that fits."""
    return {
        "options": [
            plain(each.option)
            | {"legal": each.legal, "captures": plain(each.captures), "fits": each.fits}
            for each in tried
        ],
        "chosen": next((place for place, each in enumerate(tried) if each.fits), None),
    }


def play(state: State, seat: int, tried: Sequence[Trial]) -> list[Event]:
    """The events of the first option that fits, if any does."""
    move = next((each.option.move for each in tried if each.fits), None)
    return rules.decide(state, seat, state.turn, move, planned=True) if move else []


def ended_by(state: State, seat: int, plan: Plan) -> Outcome | None:
    """What in the match has ended the plan before its turn, if anything has."""
    if state.seats[seat].status != "playing":
        return "forfeit"
    if state.is_over or state.game is None or state.game.number != plan.game_number:
        return "game_over"
    return None


def option_from(shown: Json) -> Option:
    """Turns an option of a request, a view or a stored plan back into an `Option`."""
    return Option(Animal(shown["animal"]), shown["count"], shown["from_open"], shown["min_chase"])


def _check(option: Option, hand: Cards, row: Cards) -> None:
    if option.min_chase < 0:
        raise IllegalMove(gettext_noop("min_chase cannot be below 0."))
    if row and option.from_open > OPEN_ROW_SIZE:
        words = gettext_noop("The open row never has more than %(most)s cards.")
        raise IllegalMove(words, most=OPEN_ROW_SIZE)
    game.check(option.move, hand, (option.animal,) * OPEN_ROW_SIZE if row else ())
