"""The rules of one game: dealing, playing, chasing and drawing."""

from games.engine.cards import (
    HAND_SIZE,
    HERD,
    OPEN_ROW_SIZE,
    Animal,
    Cards,
    Piles,
    in_order,
    without,
)
from games.engine.errors import CardCount, IllegalMove, gettext_noop
from games.engine.events import Capture, GameStarted, Move, MovePlayed
from games.engine.settings import Settings
from games.engine.state import Game

RULES_VERSION = 1


def deal(settings: Settings, number: int, first_seat: int, deck: Cards) -> GameStarted:
    dealt = settings.players * HAND_SIZE
    hands = tuple(in_order(deck[at : at + HAND_SIZE]) for at in range(0, dealt, HAND_SIZE))
    row = deck[dealt : dealt + OPEN_ROW_SIZE] if settings.variant == "open_play" else ()
    return GameStarted(number, RULES_VERSION, first_seat, deck, hands, in_order(row))


def prey_of(animal: Animal, waterhole: Piles) -> Animal | None:
    """The pile that `animal` chases away once it has been played, if any."""
    if waterhole[animal] < HERD:
        return None
    hunted = (Animal.ELEPHANT,) if animal is Animal.MOUSE else animal.weaker_ones()
    return next((other for other in hunted if waterhole[other]), None)


def capture_by(move: Move, waterhole: Piles) -> Capture | None:
    prey = prey_of(move.animal, waterhole.plus(move.animal, move.count))
    return Capture(prey, waterhole[prey]) if prey else None


def legal_moves(hand: Cards, row: Cards) -> list[Move]:
    return [
        Move(animal, count, from_open)
        for animal in sorted({*hand, *row})
        for count in range(1, hand.count(animal) + row.count(animal) + 1)
        for from_open in range(min(count, row.count(animal)) + 1)
        if count - from_open <= hand.count(animal)
    ]


def check(move: Move, hand: Cards, row: Cards) -> None:
    animal, from_hand = move.animal, move.count - move.from_open
    if move.count < 1:
        raise IllegalMove(gettext_noop("Play at least one card: there is no passing."))
    if not 0 <= move.from_open <= move.count:
        words = gettext_noop("from_open must be between 0 and count, which is %(count)s.")
        raise IllegalMove(words, count=move.count)
    if move.from_open and not row:
        raise IllegalMove(gettext_noop("There are no open cards to play."))
    if move.from_open > row.count(animal):
        there = CardCount(animal, row.count(animal))
        words = gettext_noop("The open row has %(cards)s, and the move needs %(needed)s.")
        raise IllegalMove(words, cards=there, needed=move.from_open)
    if from_hand > hand.count(animal):
        held = CardCount(animal, hand.count(animal))
        words = gettext_noop("The hand has %(cards)s, and the move needs %(needed)s.")
        raise IllegalMove(words, cards=held, needed=from_hand)


def play(
    game: Game, move: Move, turn: int, *, auto: bool = False, planned: bool = False
) -> MovePlayed:
    """What comes of `move` by the seat that is to move. The hand is refilled before the row."""
    check(move, game.hands[game.to_move], game.open)
    from_hand = move.count - move.from_open
    row = without(game.open, move.animal, move.from_open) + game.deck[from_hand : move.count]
    return MovePlayed(
        game_number=game.number,
        turn=turn,
        seat=game.to_move,
        animal=move.animal,
        count=move.count,
        from_open=move.from_open,
        captured=capture_by(move, game.waterhole),
        drew=game.deck[:from_hand],
        open=in_order(row),
        auto=auto,
        planned=planned,
    )


def ends_game(game: Game, played: MovePlayed) -> bool:
    """Whether the mover's hand is empty after drawing."""
    kept = len(game.hands[played.seat]) - (played.count - played.from_open)
    return kept + len(played.drew) == 0
