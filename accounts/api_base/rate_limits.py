"""Where the API meets the rate limits."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.conf import settings
from rest_framework.request import Request

from accounts.auth.tokens import digest_of
from accounts.models import IdempotencyKey, User
from accounts.ratelimit import costs


def count(request: Request) -> None:
    costs.count_request(request, _known_user(request))


def paying(name: str, request: Request, fields: Mapping[str, Any]) -> AbstractContextManager[None]:
    return costs.paying(name, request, _known_user(request), fields)


def paying_once(
    name: str, request: Request, fields: Mapping[str, Any]
) -> AbstractContextManager[None]:
    """A retry of what has been done already is free, and is answered even at the limit."""
    key = request.headers.get("Idempotency-Key", "").strip()
    if settings.RATE_LIMITS and key and name in costs.RULES:
        done = IdempotencyKey.objects.filter(digest=digest_of(f"{request.path} {key}"))
        if done.filter(user=_known_user(request)).exists():
            return nullcontext()
    return paying(name, request, fields)


def _known_user(request: Request) -> User | None:
    """`request.user` would demand a token on routes that need none."""
    user = vars(request).get("_user")
    return user if isinstance(user, User) else None
