"""An operation's entry in the OpenAPI schema, with its examples and every error it can give."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from itertools import groupby
from typing import Any, TypeVar

from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers

from accounts.lib.api.serializers import Answer, Body, OpenEnum, QueryString
from accounts.lib.errors import CODES, MEDIA_TYPE, Refusal, invalid

F = TypeVar("F", bound=Callable[..., Any])

RETRY_AFTER = OpenApiParameter(
    "Retry-After", int, "header", description="Seconds to wait.", response=[429, 503]
)


class FieldFault(Answer):
    code = serializers.CharField()
    detail = serializers.CharField()


class Problem(Answer):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = OpenEnum(CODES)
    detail = serializers.CharField(help_text="For a person to read. It may change.")
    reason = serializers.CharField(required=False, help_text="The moderator's.")
    until = serializers.DateTimeField(required=False, allow_null=True, help_text="Null: no end.")
    retry_after = serializers.IntegerField(required=False, help_text="As the header.")

    def get_fields(self) -> dict[str, Any]:
        # A serializer has an attribute of this name already.
        errors = serializers.DictField(child=FieldFault(many=True), required=False)
        return {**super().get_fields(), "errors": errors}


def operation(
    handler: F,
    name: str,
    scope: str | None,
    answers: Mapping[int, Any],
    body: type[Body] | None,
    query: type[QueryString] | None,
    errors: Sequence[str],
    headers: Sequence[Any],
) -> F:
    summary, _, description = (inspect.getdoc(handler) or "").partition("\n\n")
    writes = handler.__name__ != "get"
    codes = {*errors, "rate_limited", "unavailable"}
    codes |= {"not_authenticated", "token_expired", "forbidden"} if scope else set()
    codes |= {"invalid", "too_large"} if writes else {"invalid"} if query else set()
    needs = f"Needs the scope `{scope}`." if scope else "Needs no token."
    return extend_schema(
        operation_id=name,
        summary=summary,
        description=f"{description}\n\n{needs}".strip(),
        auth=None if scope else [],
        extensions={"x-scope": scope or "none"},
        parameters=[*headers, RETRY_AFTER, *([query] if query else [])],
        request=body,
        examples=_examples(body, request_only=True),
        responses={**_answers(answers), **_problems(codes)},
    )(handler)


def _examples(serializer: Any, **options: Any) -> list[OpenApiExample]:
    sample = getattr(serializer, "sample", None)
    return [] if sample is None else [OpenApiExample("example", sample, **options)]


def _answers(answers: Mapping[Any, Any]) -> dict[Any, OpenApiResponse]:
    return {
        status: serializer
        if isinstance(serializer, OpenApiResponse)
        else OpenApiResponse(serializer, HTTPStatus(status).phrase, _examples(serializer))
        for status, serializer in answers.items()
    }


def _problems(codes: set[str]) -> dict[tuple[int, str], OpenApiResponse]:
    in_order = sorted(codes, key=list(CODES).index)
    return {
        (status, MEDIA_TYPE): _problem(list(group))
        for status, group in groupby(in_order, lambda code: CODES[code][0])
    }


def _problem(codes: list[str]) -> OpenApiResponse:
    meanings = "\n".join(f"- `{code}`: {CODES[code][1]}" for code in codes)
    examples = [
        OpenApiExample(code, _sample(code).document(), media_type=MEDIA_TYPE) for code in codes
    ]
    return OpenApiResponse(Problem, meanings, examples)


def _sample(code: str) -> Refusal:
    if code == "invalid":
        return invalid("colour", "unknown_field", "Unknown field.")
    if code in ("rate_limited", "unavailable"):
        return Refusal(code, CODES[code][1], retry_after=30)
    return Refusal(code, CODES[code][1])
