"""One attempt at a webhook, signed by the Standard Webhooks spec."""

import re
from http import HTTPStatus

import httpx
import standardwebhooks
from django.conf import settings
from django.utils import timezone

from accounts.lib.api.codec import to_json
from games.notifications.models import Delivery
from games.notifications.transports import formats, guarded_http
from games.notifications.transports.base import GiveUp, Gone, Message, TryLater

# Slack and Discord mean these for good, and Discord bars a server that keeps asking.
CHAT_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
CHAT_FINAL = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)

_DISCORD = re.compile(r"(https://(?:\w+\.)?discord(?:app)?\.com/api)(?:/v\d+)?(/webhooks/.+)")


def send(delivery: Delivery, message: Message) -> None:
    webhook = delivery.webhook
    assert webhook is not None
    body = to_json(formats.WEBHOOK_FORMATS[webhook.format](message))
    address, headers = webhook.url, _headers(str(delivery.id), webhook.secret, body)
    if found := _DISCORD.fullmatch(address):
        # With no version, Retry-After is in milliseconds. With no `wait`, a lost message is a 204.
        address = str(httpx.URL(f"{found[1]}/v10{found[2]}").copy_set_param("wait", "true"))
        headers["User-Agent"] = f"DiscordBot ({httpx.URL(settings.BASE_URL)}, 1) Kariba"
    answer = guarded_http.post(address, body, headers)
    is_chat = webhook.format != "standard"
    if answer.status_code in (CHAT_GONE if is_chat else [HTTPStatus.GONE]):
        raise Gone(guarded_http.refused(answer))
    if is_chat and answer.status_code in CHAT_FINAL:
        raise GiveUp(guarded_http.refused(answer))
    if not answer.is_success:
        raise TryLater(guarded_http.refused(answer), guarded_http.retry_after(answer))


def _headers(delivery_id: str, secret: str, body: bytes) -> dict[str, str]:
    now = timezone.now()
    signature = standardwebhooks.Webhook(secret).sign(delivery_id, now, body.decode())
    return {
        "Content-Type": "application/json",
        "webhook-id": delivery_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signature,
    }
