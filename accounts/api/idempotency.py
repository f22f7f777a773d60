"""`Idempotency-Key`: a repeated request gets what the first one made."""

import json
from collections.abc import Callable

from django.db import transaction
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from accounts.api.codec import from_json
from accounts.errors import Refusal, invalid
from accounts.models import IdempotencyKey
from accounts.tokens import digest_of

MAX_KEY_LENGTH = 255

KEY_HEADER = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "maxLength": MAX_KEY_LENGTH},
    "header",
    description="Any random text. Send the same one when you retry, and the effect happens once.",
)


def once(request: Request, make: Callable[[], object]) -> str:
    """The id that `make` gives, or that it gave for this user, path and key before.

    The key is stored in `make`'s transaction, so a racing twin waits on it, and a refused
    request does not use it up.
    """
    key = request.headers.get("Idempotency-Key", "").strip()
    if not key:
        return str(make())
    if len(key) > MAX_KEY_LENGTH:
        raise invalid("Idempotency-Key", "max_length", "A key has 255 characters at most.")
    body_digest = digest_of(json.dumps(from_json(request.body), sort_keys=True))
    with transaction.atomic():
        stored, is_new = IdempotencyKey.objects.get_or_create(
            user=request.user,
            digest=digest_of(f"{request.path} {key}"),
            defaults={"body_digest": body_digest},
        )
        if is_new:
            stored.made = str(make())
            stored.save(update_fields=["made"])
    if stored.body_digest != body_digest:
        raise Refusal("idempotency_key_reused", "This key came with another body. Use a new one.")
    return stored.made
