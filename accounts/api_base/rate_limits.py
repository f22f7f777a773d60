"""Applies the rate limits to API requests."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.conf import settings
from rest_framework.request import Request

from accounts import operations
from accounts.auth.tokens import digest_of
from accounts.models import IdempotencyKey, User
from accounts.ratelimit import rules


def count(request: Request) -> None:
    rules.count_request(request, _known_user(request))


def rate_limited(
    name: str, request: Request, fields: Mapping[str, Any]
) -> AbstractContextManager[None]:
    return operations.rate_limited(name, request, _known_user(request), fields)


def rate_limited_once(
    name: str, request: Request, fields: Mapping[str, Any]
) -> AbstractContextManager[None]:
    """As `rate_limited`, but a retry with a used `Idempotency-Key` is free, even at the limit."""
    key = request.headers.get("Idempotency-Key", "").strip()
    if settings.RATE_LIMITS and key and name in operations.RULES:
        done = IdempotencyKey.objects.filter(digest=digest_of(f"{request.path} {key}"))
        if done.filter(user=_known_user(request)).exists():
            return nullcontext()
    return rate_limited(name, request, fields)


def _known_user(request: Request) -> User | None:
    """The user, if a token was checked. `request.user` would demand one on every route."""
    user = vars(request).get("_user")
    return user if isinstance(user, User) else None
