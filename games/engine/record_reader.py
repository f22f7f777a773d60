"""Reads a record's text into typed values. `record_check` says if they make a true match."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar, get_args

from games.engine.cards import ALL_CARDS, ANIMALS, CARDS_PER_ANIMAL, OPEN_ROW_SIZE, Animal, Cards
from games.engine.errors import BadRecord
from games.engine.events import ForfeitReason, Move, PlayerForfeited
from games.engine.game import RULES_VERSION
from games.engine.record import FORMAT, VERSION
from games.engine.settings import MAX_GAMES, MAX_PLAYERS, MIN_PLAYERS, Variant
from games.engine.shuffle import MAX_ENTROPY_LENGTH

T = TypeVar("T")

DECK_SIZE = len(ALL_CARDS)
LAST_TURN = MAX_GAMES * DECK_SIZE
MISSING = object()


@dataclass(frozen=True, slots=True)
class RecordedGame:
    first_seat: int
    commitment: str
    secret: str
    deck: Cards
    moves: tuple[Move, ...]
    scores: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Record:
    variant: Variant
    players: tuple[str | None, ...]
    entropy: tuple[str, ...]
    games: tuple[RecordedGame, ...]
    forfeits: tuple[PlayerForfeited, ...]
    no_result: str | None


@dataclass(frozen=True, slots=True)
class _Field:
    """A JSON value that can say where it stands, as in "game 2, move 7, count"."""

    value: Any
    path: tuple[str, ...] = ()

    def refuse(self, wanted: str) -> NoReturn:
        where = ", ".join(self.path) or "the record"
        if self.value is MISSING:
            raise BadRecord(f"{where}: is missing, and must be {wanted}")
        raise BadRecord(f"{where}: must be {wanted}, not {_described(self.value)}")

    def get(self, name: str, default: object = MISSING) -> "_Field":
        if not isinstance(self.value, dict):
            self.refuse("a JSON object")
        value = self.value.get(name, default)
        is_left_out = value is None and default is not MISSING
        return _Field(default if is_left_out else value, (*self.path, name))

    def each(self, label: str, least: int = 0, most: int | None = None) -> list["_Field"]:
        """A list's items, numbered from 1 under `label` in place of the list's own name."""
        items = enumerate(self._list(least, most), 1)
        return [_Field(item, (*self.path[:-1], f"{label} {number}")) for number, item in items]

    def by_seat(self, least: int, most: int) -> list["_Field"]:
        items = enumerate(self._list(least, most))
        return [_Field(item, (*self.path, f"seat {seat}")) for seat, item in items]

    def number(self, least: int, most: int) -> int:
        if type(self.value) is not int or not least <= self.value <= most:
            self.refuse(f"a whole number from {least} to {most}")
        return self.value

    def one_of(self, choices: Sequence[T]) -> T:
        # Types are compared too, because True == 1.
        if (type(self.value), self.value) not in [(type(choice), choice) for choice in choices]:
            self.refuse(" or ".join(map(json.dumps, choices)))
        return choices[choices.index(self.value)]

    def _list(self, least: int, most: int | None) -> list[Any]:
        if not isinstance(self.value, list):
            self.refuse("a list")
        if most is not None and not least <= len(self.value) <= most:
            self.refuse(f"a list of {most}" if least == most else f"a list of {least} to {most}")
        return self.value


def read(text: str) -> Record:
    """Parses a record. Whatever the text, it raises nothing but `BadRecord`."""
    top = _Field(_parsed(text))
    top.get("format").one_of([FORMAT])
    top.get("version").one_of([VERSION])
    players = tuple(map(_name, top.get("players").by_seat(MIN_PLAYERS, MAX_PLAYERS)))
    seats = len(players)
    forfeits = top.get("forfeits", []).each("forfeit", 0, seats - 1)
    return Record(
        variant=top.get("variant").one_of(get_args(Variant)),
        players=players,
        entropy=tuple(map(_entropy, top.get("entropy").by_seat(seats, seats))),
        games=tuple(_game(game, seats) for game in top.get("games").each("game", 0, MAX_GAMES)),
        forfeits=tuple(_forfeit(forfeit, seats) for forfeit in forfeits),
        no_result=top.get("no_result", None).one_of(
            [None, "aborted", "annulled", "waiting", "active"]
        ),
    )


def _parsed(text: str) -> Any:
    if not text.strip():
        raise BadRecord("the record is empty")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise BadRecord(f"the record is not JSON: {error.msg} ({place})") from error
    except RecursionError as error:
        raise BadRecord("the record is nested too deeply") from error
    except ValueError as error:
        raise BadRecord("the record holds a number that is too long") from error


def _game(game: _Field, seats: int) -> RecordedGame:
    game.get("rules_version", 1).one_of([RULES_VERSION])
    scores = game.get("scores").by_seat(seats, seats)
    return RecordedGame(
        first_seat=game.get("first_seat").number(0, seats - 1),
        commitment=_hex(game.get("commitment")),
        secret=_hex(game.get("secret")),
        deck=tuple(map(_animal, game.get("deck").each("deck card", DECK_SIZE, DECK_SIZE))),
        moves=tuple(map(_move, game.get("moves").each("move"))),
        scores=tuple(score.number(0, DECK_SIZE) for score in scores),
    )


def _move(move: _Field) -> Move:
    is_auto = move.get("auto", False).one_of([True, False])
    move.get("planned", False).one_of([False] if is_auto else [True, False])
    return Move(
        animal=_animal(move.get("animal")),
        count=move.get("count").number(1, CARDS_PER_ANIMAL),
        from_open=move.get("from_open", 0).number(0, OPEN_ROW_SIZE),
    )


def _forfeit(forfeit: _Field, seats: int) -> PlayerForfeited:
    return PlayerForfeited(
        seat=forfeit.get("seat").number(0, seats - 1),
        turn=forfeit.get("turn").number(1, LAST_TURN),
        reason=forfeit.get("reason").one_of(get_args(ForfeitReason)),
    )


def _animal(field: _Field) -> Animal:
    return Animal(field.number(1, len(ANIMALS)))


def _hex(field: _Field) -> str:
    if not isinstance(field.value, str) or not re.fullmatch(r"\s*[0-9a-fA-F]{64}\s*", field.value):
        field.refuse("64 hex digits")
    return field.value.strip().lower()


def _name(field: _Field) -> str | None:
    if field.value is not None and not isinstance(field.value, str):
        field.refuse("a name or null")
    return field.value


def _entropy(field: _Field) -> str:
    if not isinstance(field.value, str) or len(field.value) > MAX_ENTROPY_LENGTH:
        field.refuse(f"text of at most {MAX_ENTROPY_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in field.value):
        field.refuse("text with no control character or lone surrogate")
    return field.value


def _described(value: Any) -> str:
    """A value for an error message: short and in printable ASCII, as it goes to a terminal."""
    if isinstance(value, list):
        return f"a list of {len(value)}"
    shown = "an object" if isinstance(value, dict) else json.dumps(value)
    return shown if len(shown) <= 40 else f"{shown[:37]}..."
