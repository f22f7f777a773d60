"""Events as they are stored: a type, a version and a JSON payload.

Stored payloads are never rewritten. To change a format, raise `VERSION` and have `decode` bring the
older one up to date. A new type, or a new field with a default, needs no new version.
"""

from collections.abc import Callable, Iterable
from typing import Any, get_args

from games.engine.cards import Animal, Cards
from games.engine.errors import BrokenLog, NewerLog
from games.engine.events import Capture, Event
from games.engine.game import RULES_VERSION
from games.engine.settings import OnTimeout, Pause, Settings, Variant, Visibility

VERSION = 1

Json = dict[str, Any]

# Fields that are stored only when in use, so that a release without them reads all other matches.
OPTIONAL_FIELDS = ("pauses", "planned", "reserve_seconds", "reserve_used", "stops")
_ALREADY_PLAIN = {int, str, bool, type(None)}


def encode(event: Event) -> Json:
    payload = _without_unused(plain(event))
    if "settings" in payload:
        _without_unused(payload["settings"])
    return payload


def decode(event_type: str, version: int, payload: Json) -> Event:
    """Reads a stored event. Raises `NewerLog` for what is unknown, and `BrokenLog` for damage."""
    if version > VERSION or event_type not in _TYPES:
        raise NewerLog(f"{event_type} of version {version}")
    if version < 1:
        raise BrokenLog(f"the version of {event_type} is damaged")
    try:
        event: Event = _build(_TYPES[event_type], payload)
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise BrokenLog(f"the payload of {event_type} is damaged") from error
    return event


def plain(value: Any) -> Any:
    """The same value in nothing but JSON's types."""
    kind = type(value)
    if kind in _ALREADY_PLAIN:
        return value
    if kind is Animal:
        return int(value)
    if kind is tuple or kind is list:
        return list(map(plain, value))
    if not (names := getattr(kind, "__match_args__", None)):  # a dataclass's; `fields` is slower
        return value
    shown = {}
    for name in names:  # most are plain already, and a call for each is dear
        field = getattr(value, name)
        shown[name] = field if type(field) in _ALREADY_PLAIN else plain(field)
    return shown


def _without_unused(payload: Json) -> Json:
    for name in OPTIONAL_FIELDS:
        if name in payload and not payload[name]:
            del payload[name]
    return payload


def _build(kind: Any, stored: Json) -> Any:
    for name, value in stored.items():
        if name not in kind.__match_args__:
            raise NewerLog(f"field {name}")
        if name in _KNOWN_VALUES and value not in _KNOWN_VALUES[name]:
            raise NewerLog(f"{name} {value}")
    return kind(**{name: _READERS.get(name, _frozen)(value) for name, value in stored.items()})


def _cards(numbers: Iterable[int]) -> Cards:
    return tuple(map(Animal, numbers))


def _pauses(names: list[str]) -> tuple[str, ...]:
    if not isinstance(names, list):
        raise TypeError("pauses are a list")
    if unknown := set(names) - set(get_args(Pause)):
        raise NewerLog(f"pauses {min(unknown)}")
    return tuple(names)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


_TYPES = {kind.type: kind for kind in get_args(Event)}

_KNOWN_VALUES = {
    "on_timeout": get_args(OnTimeout),
    "rules_version": tuple(range(1, RULES_VERSION + 1)),
    "variant": get_args(Variant),
    "visibility": get_args(Visibility),
}

_READERS: dict[str, Callable[[Any], Any]] = {
    "animal": Animal,
    "captured": lambda prey: prey and _build(Capture, prey),
    "deck": _cards,
    "drew": _cards,
    "hands": lambda hands: tuple(map(_cards, hands)),
    "open": _cards,
    "pauses": _pauses,
    "settings": lambda settings: _build(Settings, settings),
    "stops": lambda spans: tuple((int(start), int(end)) for start, end in spans),
}
