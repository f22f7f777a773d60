"""`Idempotency-Key`: a repeated request gets what the first one made."""

from collections.abc import Callable
from typing import cast

from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from accounts import idempotency
from accounts.lib.api.codec import from_json
from accounts.lib.errors import invalid
from accounts.models import User

MAX_KEY_LENGTH = 255

KEY_HEADER = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "maxLength": MAX_KEY_LENGTH},
    "header",
    description="Any random text. Send the same one when you retry, and the effect happens once.",
)


def once(request: Request, make: Callable[[], object], body: object = None) -> str:
    """Runs `make` once for this user, path and key, and gives the id of what it made.

    Pass a `body` to stand in for one that holds a password, since a quick digest of it is stored.
    """
    key = request.headers.get("Idempotency-Key", "").strip()
    if not key:
        return str(make())
    if len(key) > MAX_KEY_LENGTH:
        raise invalid("Idempotency-Key", "max_length", _("A key has 255 characters at most."))
    user = cast(User, request.user)
    return idempotency.once(user, f"{request.path} {key}", body or from_json(request.body), make)
