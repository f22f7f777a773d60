"""A user's webhooks: adding, testing, and switching off one that keeps failing.

`by` is the grant or token that asks: see `origins`.
"""

import base64
import secrets
from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import preferences
from accounts.lib import checks
from accounts.lib.background import nudge
from accounts.lib.errors import Refusal, invalid
from accounts.models import Token, User
from games.notifications import origins, outbox
from games.notifications.models import Delivery, Notification, Webhook
from games.notifications.transports import addresses
from games.notifications.transports.formats import WEBHOOK_FORMATS

MAX_WEBHOOKS = 10
# Both must be reached: neither a busy hour nor two stray failures switch a webhook off.
MAX_FAILURES, MAX_FAILING = 10, timedelta(days=1)


def of(user: User, by: Token | None = None) -> QuerySet[Webhook]:
    return origins.seen_by(by, user.webhooks.order_by("created_at", "id"))


def create(
    user: User,
    url: str,
    format_name: str,
    types: Collection[str] | None = None,
    by: Token | None = None,
) -> Webhook:
    addresses.require_public("url", url)
    checks.choice("format", format_name, WEBHOOK_FORMATS)
    types = _checked_types(types)
    with transaction.atomic():
        User.objects.locked(user)
        if user.webhooks.count() >= MAX_WEBHOOKS:
            detail = _("You may have %(most)d webhooks. Delete one first.") % {"most": MAX_WEBHOOKS}
            raise invalid("url", "too_many", detail)
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        return Webhook.objects.create(
            user=user,
            url=url,
            format=format_name,
            secret=secret,
            types=types,
            token=origins.token_to_end_with(by),
        )


def find(user: User, webhook_id: UUID, *, lock: bool = False, by: Token | None = None) -> Webhook:
    rows = of(user, by).select_for_update(no_key=True, of=["self"]) if lock else of(user, by)
    if webhook := rows.filter(pk=webhook_id).first():
        return webhook
    raise Refusal("not_found", _("You have no such webhook."))


@transaction.atomic
def delete(user: User, webhook_id: UUID, by: Token | None = None) -> None:
    find(user, webhook_id, lock=True, by=by).delete()


@transaction.atomic
def set_active(user: User, webhook_id: UUID, *, active: bool, by: Token | None = None) -> None:
    webhook = find(user, webhook_id, lock=True, by=by)
    if webhook.active != active:
        webhook.active, webhook.failures, webhook.failing_since = active, 0, None
        webhook.save(update_fields=["active", "failures", "failing_since"])


@transaction.atomic
def set_types(
    user: User, webhook_id: UUID, types: Collection[str] | None, by: Token | None = None
) -> None:
    """Says which notifications a webhook hears. With None, it follows the preferences."""
    _row(find(user, webhook_id, lock=True, by=by)).update(types=_checked_types(types))


@transaction.atomic
def send_test(user: User, webhook_id: UUID, by: Token | None = None) -> Delivery:
    """Queues a test delivery, outside the inbox, in place of any that is still being tried."""
    webhook, now = find(user, webhook_id, lock=True, by=by), timezone.now()
    if not webhook.active:
        raise invalid("active", "switched_off", _("This webhook is off. Switch it on first."))
    # With a join, Django would test all this in a subquery, which misses a row's later change.
    tests = user.notifications.filter(type="test")
    earlier = webhook.deliveries.filter(status="waiting", notification__in=tests)
    earlier.update(status="cancelled", due_at=None, finished_at=now)
    notification = Notification.objects.create(user=user, type="test")
    nudge(outbox.TASK)
    return notification.deliveries.create(channel="webhook", webhook=webhook, due_at=now)


def note_success(webhook: Webhook) -> None:
    if _row(webhook).filter(failures__gt=0).exists():
        with transaction.atomic():
            _row(webhook).update(failures=0, failing_since=None)


@transaction.atomic
def note_failure(webhook: Webhook) -> None:
    fresh, now = _row(webhook).select_for_update(no_key=True).first(), timezone.now()
    if fresh is None:
        return
    failures, since = fresh.failures + 1, fresh.failing_since or now
    _row(webhook).update(failures=failures, failing_since=since)
    if failures >= MAX_FAILURES and now - since >= MAX_FAILING:
        switch_off(fresh)


@transaction.atomic
def switch_off(webhook: Webhook) -> None:
    """Switches a webhook off, and tells its owner once, however many attempts fail together."""
    if _row(webhook).filter(active=True).update(active=False):
        outbox.tell(webhook.user, "webhook_disabled", {"webhook": str(webhook.pk)})


def _checked_types(types: Collection[str] | None) -> list[str] | None:
    if types is None:
        return None
    if not types:
        raise invalid("types", "empty", _("Choose at least one kind of notification."))
    for kind in types:
        checks.choice("types", kind, preferences.TYPES)
    return list(dict.fromkeys(types))


def _row(webhook: Webhook) -> QuerySet[Webhook]:
    return Webhook.objects.filter(pk=webhook.pk)
