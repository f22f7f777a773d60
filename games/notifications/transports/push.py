"""One attempt at a Web Push message (RFC 8030), encrypted for its browser (RFC 8291)."""

from datetime import datetime
from http import HTTPStatus

from django.utils import timezone

from accounts.lib.api.codec import to_json
from games import selectors
from games.notifications import vapid
from games.notifications.models import Delivery, PushSubscription
from games.notifications.transports import formats, guarded_http
from games.notifications.transports.base import GiveUp, Gone, Message, TryLater

KEEP_SECONDS = 24 * 3600  # at the push service, for a device that is off
GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
# Microsoft's service, which Edge uses, throttles with 406.
BUSY = (HTTPStatus.NOT_ACCEPTABLE, HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def send(delivery: Delivery, message: Message) -> None:
    subscription = delivery.subscription
    assert subscription is not None
    if (waiting := message.turns_waiting) is None:
        waiting = selectors.turns_waiting(subscription.user)
    body = _encrypted(subscription, to_json(formats.push(message) | {"waiting": waiting}))
    answer = guarded_http.post(subscription.endpoint, body, _headers(subscription, message))
    if answer.status_code in GONE:
        raise Gone(guarded_http.refused(answer))
    if answer.is_server_error or answer.status_code in BUSY:
        raise TryLater(guarded_http.refused(answer), guarded_http.retry_after(answer))
    if not answer.is_success:
        raise GiveUp(guarded_http.refused(answer))


def _encrypted(subscription: PushSubscription, payload: bytes) -> bytes:
    # Imported late, since it loads two more HTTP libraries.
    from pywebpush import WebPusher  # type: ignore[import-untyped]  # noqa: PLC0415

    keys = {"p256dh": subscription.p256dh, "auth": subscription.auth}
    pusher = WebPusher({"endpoint": subscription.endpoint, "keys": keys})
    return bytes(pusher.encode(payload)["body"])


def _headers(subscription: PushSubscription, message: Message) -> dict[str, str]:
    return {
        "Authorization": vapid.authorization(subscription.endpoint),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(_seconds_to_keep(message)),
        "Urgency": "high" if message.type == "deadline_near" else "normal",
    }


def _seconds_to_keep(message: Message) -> int:
    """How long the push service should keep it: for a reminder, only until its deadline."""
    if message.type != "deadline_near" or not (deadline := message.data.get("deadline")):
        return KEEP_SECONDS
    left = datetime.fromisoformat(deadline) - timezone.now()
    return min(max(int(left.total_seconds()), 1), KEEP_SECONDS)
