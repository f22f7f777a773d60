"""JSON in and out, within the API's limits."""

import json
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NoReturn
from uuid import UUID

import orjson
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from rest_framework.renderers import BaseRenderer

from accounts.lib.errors import invalid

MAX_DEPTH = 20


def from_json(body: bytes) -> Any:
    """Parses a request's body, or refuses it. An empty body is an empty object."""
    try:
        text = body.decode("utf-8-sig").strip() or "{}"
        value = _DECODER.decode(text)
    except UnicodeError:
        raise invalid("body", "encoding", _("The body must be in UTF-8.")) from None
    except json.JSONDecodeError as error:
        raise invalid("body", "not_json", _where(error)) from None
    except ValueError:
        raise invalid("body", "not_json", _("A number in the body has too many digits.")) from None
    except RecursionError:
        _refuse_depth()
    _check_depth(value, MAX_DEPTH)
    return value


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value, _as_text, _LEFT_TO_US)
    except TypeError:
        # orjson takes no named tuple, huge number or key that is no string. An error may also
        # quote a client's lone surrogate, which UTF-8 cannot hold.
        return _ENCODER.encode(value).encode(errors="replace")


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else to_json(data)


def _where(error: json.JSONDecodeError) -> str:
    """Says where a body stops being JSON. The parser says why only in English."""
    place = {"line": error.lineno, "column": error.colno}
    words = _("The body is not JSON: see line %(line)d, column %(column)d.") % place
    return f"{words} {error.msg.removesuffix(' at')}." if get_language() == "en" else words


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        name = Counter(pair[0] for pair in pairs).most_common(1)[0][0]
        raise invalid(name, "repeated", _("This field is given twice."))
    return fields


def _check_depth(value: Any, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            _refuse_depth()
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, levels_left - 1)


def _refuse_depth() -> NoReturn:
    detail = _("The body may nest %(most)d levels at most.") % {"most": MAX_DEPTH}
    raise invalid("body", "too_deep", detail) from None


def _refuse_constant(name: str) -> NoReturn:
    raise invalid("body", "not_json", _("JSON has no %(name)s.") % {"name": name})


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return timestamp(value)
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_refuse_constant)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text)
# Times have our own form. A dataclass is refused: it may be the engine's, with hidden cards.
_LEFT_TO_US = orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_PASSTHROUGH_DATACLASS
