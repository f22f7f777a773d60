"""Base serializers and strict fields for the API.

DRF's own fields read `true` as 1, `"2"` as 2 and `7` as `"7"`. These take only what they name.
"""

import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext
from drf_spectacular.extensions import OpenApiSerializerExtension, OpenApiSerializerFieldExtension
from drf_spectacular.utils import Direction
from rest_framework import serializers
from rest_framework.exceptions import ErrorDetail

Json = dict[str, Any]
S = TypeVar("S", bound="type[Serializer]")


class Serializer(serializers.Serializer[Any]):
    sample: Json | None = None

    def run_validators(self, value: Any) -> None:
        if self.validators:  # DRF would go through all the fields first, even with none to run
            super().run_validators(value)


class Body(Serializer):
    """A request's body. An unknown field is refused, so a typing error is never a default."""

    has_few_forms = False  # and no secret, so a process remembers those that it has found valid

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise serializers.ValidationError({"non_field_errors": [_("Send a JSON object.")]})
        if unknown := [name for name in data if name not in self.fields]:
            known = ", ".join(self.fields) or pgettext("fields", "none")
            detail = _("Unknown field. The fields here are: %(known)s.") % {"known": known}
            fault = ErrorDetail(detail, "unknown_field")
            raise serializers.ValidationError({name: [fault] for name in unknown[:20]})
        return super().to_internal_value(data)


class QueryString(Serializer):
    """A request's query string, where every value is text."""


class Answer(Serializer):
    """Describes an answer for the schema. Answers are built as plain dicts, which is faster."""


def example(**sample: Any) -> Callable[[S], S]:
    def attach(serializer: S) -> S:
        serializer.sample = sample
        return serializer

    return attach


class Integer(serializers.IntegerField):
    default_error_messages = {"invalid": gettext_lazy("Send a whole number, without quotes.")}

    def to_internal_value(self, data: Any) -> int:
        if not (type(data) is int or (type(data) is float and data.is_integer())):
            self.fail("invalid")
        return int(data)


class Boolean(serializers.BooleanField):
    default_error_messages = {"invalid": gettext_lazy("Send true or false, without quotes.")}

    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class Text(serializers.CharField):
    """A string with no control characters but those in `allow`. DRF refuses lone surrogates."""

    default_error_messages = {
        "invalid": gettext_lazy("Send a string."),
        "control_character": gettext_lazy("Control characters are not allowed."),
    }

    def __init__(self, *, allow: str = "", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.allow = allow

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        text = super().to_internal_value(data)
        if any(unicodedata.category(each) == "Cc" and each not in self.allow for each in text):
            self.fail("control_character")
        return text


class Id(serializers.UUIDField):
    def to_internal_value(self, data: object) -> object:  # type: ignore[override]
        if not isinstance(data, str):  # DRF would read a number as an id
            self.fail("invalid")
        return super().to_internal_value(data)


class Email(Text, serializers.EmailField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=254, **kwargs)


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        if data == "" and self.allow_blank:
            return data
        if not isinstance(data, str) or data not in self.choices:
            choices = ", ".join(map(str, self.choices))
            detail = _("Choose one of: %(choices)s.") % {"choices": choices}
            raise serializers.ValidationError(detail, "invalid_choice")
        return data


class Several(serializers.Field[list[str], Any, Any, Any]):
    """In a query string: any number of these values, repeated or with commas between them."""

    takes_several = True

    def __init__(self, values: Iterable[str], **kwargs: Any) -> None:
        self.one = Choice(list(values))
        kwargs["help_text"] = f"{kwargs.get('help_text', '')} Repeat it, or use commas.".strip()
        super().__init__(required=False, **kwargs)

    def to_internal_value(self, data: str) -> list[str]:
        names = dict.fromkeys(name for name in data.split(",") if name)
        return [self.one.to_internal_value(name) for name in names]


class OpenEnum(serializers.CharField):
    """In an answer: one of these values today, and perhaps another in a later release."""

    def __init__(self, values: Iterable[str], **kwargs: Any) -> None:
        self.values = list(values)
        listed = ", ".join(f"`{value}`" for value in self.values)
        kwargs["help_text"] = f"{kwargs.get('help_text', '')} {listed}; more may come.".strip()
        super().__init__(**kwargs)


def numbers(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), **kwargs)


def strings(*, nulls: bool = False, **kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_null=nulls), **kwargs)


class OpenEnumSchema(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = OpenEnum

    def map_serializer_field(self, auto_schema: Any, direction: Direction) -> Json:
        return {"type": "string", "x-extensible-enum": self.target.values}


class SeveralSchema(OpenApiSerializerFieldExtension):  # type: ignore[no-untyped-call]
    target_class = Several

    def map_serializer_field(self, auto_schema: Any, direction: Direction) -> Json:
        one = {"type": "string", "enum": [*self.target.one.choices, ""]}
        return {"anyOf": [{"type": "array", "items": one}, one]}


class BodySchema(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = Body
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: Direction) -> Json:
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        return {**schema, "additionalProperties": False}
