"""The browsers that a user gets pushes in."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.lib.errors import Refusal
from accounts.models import User
from games.notifications.models import PushSubscription

MAX_SUBSCRIPTIONS = 20


@transaction.atomic
def subscribe(user: User, endpoint: str, p256dh: str, auth: str) -> PushSubscription:
    """`endpoint` has passed the address guard. A browser belongs to whoever signed in last."""
    User.objects.locked(user)
    # Deleted, not handed over: what was waiting for the last user must not reach this one.
    PushSubscription.objects.filter(endpoint=endpoint).exclude(user=user).delete()
    fields = {"user": user, "p256dh": p256dh, "auth": auth, "created_at": timezone.now()}
    subscription, _new = PushSubscription.objects.update_or_create(fields, endpoint=endpoint)
    others = user.push_subscriptions.exclude(pk=subscription.pk).order_by("-created_at")
    for forgotten in others[MAX_SUBSCRIPTIONS - 1 :]:
        forgotten.delete()
    return subscription


@transaction.atomic
def unsubscribe(user: User, subscription_id: UUID) -> None:
    deleted, _kinds = user.push_subscriptions.filter(pk=subscription_id).delete()
    if not deleted:
        raise Refusal("not_found", _("You have no such subscription."))
