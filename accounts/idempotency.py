"""Makes a request safe to repeat: the repeat gets what the first one made."""

import json
from collections.abc import Callable

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.auth.tokens import digest_of
from accounts.lib.errors import Refusal
from accounts.models import IdempotencyKey, User


def once(user: User, key: str, body: object, make: Callable[[], object]) -> str:
    """The id that `make` gives, or that it gave for this user and key before.

    The key is stored in `make`'s transaction, so a racing twin waits on it, and a refused
    request does not use it up.
    """
    body_digest = digest_of(json.dumps(body, sort_keys=True))
    with transaction.atomic():
        stored, is_new = IdempotencyKey.objects.get_or_create(
            user=user, digest=digest_of(key), defaults={"body_digest": body_digest}
        )
        if is_new:
            stored.made = str(make())
            stored.save(update_fields=["made"])
    if stored.body_digest != body_digest:
        raise Refusal(
            "idempotency_key_reused", _("This key came with another body. Use a new one.")
        )
    return stored.made
