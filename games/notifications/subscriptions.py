"""The devices that a user gets pushes on. `by` is the grant or token that asks: see `origins`."""

from contextlib import suppress
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric import ec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal, invalid
from accounts.models import Token, User
from games.notifications import origins
from games.notifications.models import PushSubscription
from games.notifications.transports import addresses

MAX_SUBSCRIPTIONS = 20


def of(user: User, by: Token | None = None) -> QuerySet[PushSubscription]:
    return origins.seen_by(by, user.push_subscriptions.order_by("created_at", "id"))


def subscribe(
    user: User, endpoint: str, p256dh: str, auth: str, by: Token | None = None
) -> PushSubscription:
    """Adds or renews a browser. It belongs to whoever signed in there last."""
    addresses.require_public("endpoint", endpoint)
    fields: dict[str, object] = {
        "user": user,
        "p256dh": clean_public_key(p256dh),
        "auth": clean_auth_secret(auth),
    }
    with transaction.atomic():
        User.objects.locked(user)
        # Deleted, not handed over: what was waiting for the last user must not reach this one.
        PushSubscription.objects.filter(endpoint=endpoint).exclude(user=user).delete()
        _make_room(user, endpoint, by)
        token = origins.token_to_end_with(by)
        fields |= {"created_at": timezone.now(), "token": token, "origin_known": True}
        subscription, _new = PushSubscription.objects.update_or_create(fields, endpoint=endpoint)
    return subscription


def _make_room(user: User, endpoint: str, by: Token | None) -> None:
    """Forgets the oldest devices, but only among those that the caller could have removed."""
    excess = user.push_subscriptions.exclude(endpoint=endpoint).count() - MAX_SUBSCRIPTIONS + 1
    if excess <= 0:
        return
    oldest = list(of(user, by).exclude(endpoint=endpoint)[:excess])
    if len(oldest) < excess:
        detail = _("%(most)d devices get your pushes already. Turn one off first.")
        raise invalid("endpoint", "too_many", detail % {"most": MAX_SUBSCRIPTIONS})
    for forgotten in oldest:
        forgotten.delete()


@transaction.atomic
def unsubscribe(user: User, subscription_id: UUID, by: Token | None = None) -> None:
    deleted, _kinds = of(user, by).filter(pk=subscription_id).delete()
    if not deleted:
        raise Refusal("not_found", _("You have no such subscription."))


def clean_public_key(text: str) -> str:
    point = _decoded("keys.p256dh", text, 65)
    with suppress(ValueError):
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        return urlsafe_base64_encode(point)
    raise invalid("keys.p256dh", "invalid", _("This is not a P-256 public key."))


def clean_auth_secret(text: str) -> str:
    return urlsafe_base64_encode(_decoded("keys.auth", text, 16))


def _decoded(field: str, text: str, size: int) -> bytes:
    with suppress(ValueError):
        if len(raw := urlsafe_base64_decode(text)) == size:
            return raw
    raise invalid(field, "invalid", _("Send %(size)d bytes in base64url.") % {"size": size})
