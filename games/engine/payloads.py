"""Events as they are stored: a type, a version and a JSON payload.

Stored payloads are never rewritten. To change a shape, raise `VERSION` and have `decode` bring the
older one up to date. A new type, or a new field with a default, needs no new version.
"""

from collections.abc import Callable, Iterable
from typing import Any, get_args

from games.engine.cards import Animal, Cards
from games.engine.errors import BrokenLog
from games.engine.events import Capture, Event
from games.engine.settings import Settings

VERSION = 1

Json = dict[str, Any]


def encode(event: Event) -> Json:
    payload: Json = plain(event)
    return payload


def decode(event_type: str, version: int, payload: Json) -> Event:
    if version != VERSION or event_type not in _TYPES:
        raise BrokenLog(f"{event_type} of version {version} is unknown to this release")
    try:
        values = {name: _READERS.get(name, _frozen)(value) for name, value in payload.items()}
        return _TYPES[event_type](**values)
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise BrokenLog(f"the payload of {event_type} is damaged") from error


def plain(value: Any) -> Any:
    """The same value in nothing but JSON's types."""
    kind = type(value)
    if kind is Animal:
        return int(value)
    if kind is tuple or kind is list:
        return [plain(item) for item in value]
    if names := getattr(kind, "__match_args__", None):  # a dataclass; `fields` is much slower
        return {name: plain(getattr(value, name)) for name in names}
    return value


def _cards(numbers: Iterable[int]) -> Cards:
    return tuple(map(Animal, numbers))


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


_TYPES: dict[str, Callable[..., Event]] = {kind.type: kind for kind in get_args(Event)}

_READERS: dict[str, Callable[[Any], Any]] = {
    "animal": Animal,
    "captured": lambda prey: prey and Capture(Animal(prey["animal"]), prey["count"]),
    "deck": _cards,
    "drew": _cards,
    "hands": lambda hands: tuple(map(_cards, hands)),
    "open": _cards,
    "settings": lambda settings: Settings(**settings),
}
