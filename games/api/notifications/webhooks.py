"""The caller's webhooks. A URL may be a secret, so `notify` shows only those that it made."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import preferences
from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Answer, Body, Boolean, Choice, Json, OpenEnum, example
from games.api.notifications.fields import PublicUrl
from games.api.notifications.origin import SAMPLE_ORIGIN, WithOrigin
from games.notifications import origins, webhooks
from games.notifications.models import Delivery, Webhook
from games.notifications.transports.formats import WEBHOOK_FORMATS

SAMPLE: Json = {
    "id": "0b9d2f64-3c1a-4e7b-8d55-6a2f9c0e41d7",
    "url": "https://hooks.example/kariba",
    "format": "standard",
    "types": ["your_turn", "invited"],
    "active": True,
    "failing_since": None,
    "created_at": "2027-01-07T18:30:00Z",
}


def _types() -> serializers.ListField:
    return serializers.ListField(
        child=Choice(preferences.TYPES),
        required=False,
        allow_null=True,
        min_length=1,
        max_length=100,
        help_text="What it hears, whatever the preferences say. Null: it follows them.",
    )


@example(url=SAMPLE["url"], format="standard")
class NewWebhook(Body):
    url = PublicUrl()
    format = Choice(list(WEBHOOK_FORMATS), default="standard")
    types = _types()


@example(active=True)
class WebhookChanges(Body):
    active = Boolean(required=False)
    types = _types()


@example(**SAMPLE, **SAMPLE_ORIGIN)
class WebhookView(WithOrigin):
    id = serializers.CharField()
    url = serializers.CharField()
    format = OpenEnum(WEBHOOK_FORMATS)
    types = serializers.ListField(child=OpenEnum(preferences.TYPES), allow_null=True)
    active = serializers.BooleanField()
    failing_since = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


@example(**SAMPLE, **SAMPLE_ORIGIN, secret="whsec_" + "A" * 43 + "=")
class CreatedWebhook(WebhookView):
    secret = serializers.CharField(help_text="Signs each delivery. It is shown only now.")


@example(
    id="7c41e0aa-52d8-4b3f-9e16-d08b3a5f72c9",
    type="your_turn",
    status="waiting",
    attempts=1,
    error="The address answered with status 502.",
    created_at="2027-01-07T18:30:00Z",
    next_attempt_at="2027-01-07T18:30:05Z",
    finished_at=None,
)
class WebhookDelivery(Answer):
    id = serializers.CharField(help_text="Every attempt sends it as `webhook-id`.")
    type = serializers.CharField()
    status = OpenEnum(["waiting", "sent", "failed", "cancelled"])
    attempts = serializers.IntegerField()
    error = serializers.CharField(allow_null=True, help_text="Why the last attempt failed.")
    created_at = serializers.DateTimeField()
    next_attempt_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)


def webhook_view(webhook: Webhook) -> Json:
    return {name: getattr(webhook, name) for name in SAMPLE} | origins.of(webhook)


def delivery_view(delivery: Delivery) -> Json:
    return {
        "id": delivery.id,
        "type": delivery.notification.type,
        "status": delivery.status,
        "attempts": delivery.attempts,
        "error": delivery.error or None,
        "created_at": delivery.created_at,
        "next_attempt_at": delivery.due_at,
        "finished_at": delivery.finished_at,
    }


class WebhooksEndpoint(Endpoint):
    @operation(
        "list_webhooks", scope="notify", query=PageQuery, answers={200: page_of(WebhookView)}
    )
    def get(self, request: Request, query: Json) -> Response:
        """Your webhooks, oldest first. Without `account`, only this grant's or token's."""
        return page(request, query, webhooks.of(self.user, self.token), webhook_view)

    @operation("create_webhook", scope="notify", body=NewWebhook, answers={201: CreatedWebhook})
    def post(self, request: Request, body: Json) -> Response:
        """Have your notifications posted to an address."""
        webhook = webhooks.create(
            self.user, body["url"], body["format"], body.get("types"), self.token
        )
        return Response({**webhook_view(webhook), "secret": webhook.secret}, 201)


class WebhookEndpoint(Endpoint):
    @operation("get_webhook", scope="notify", answers={200: WebhookView})
    def get(self, request: Request, webhook_id: UUID) -> Response:
        """One of your webhooks."""
        return Response(webhook_view(webhooks.find(self.user, webhook_id, by=self.token)))

    @operation("change_webhook", scope="notify", body=WebhookChanges, answers={200: WebhookView})
    def patch(self, request: Request, webhook_id: UUID, body: Json) -> Response:
        """Switch a webhook off or back on, or change what it hears."""
        if "active" in body:
            webhooks.set_active(self.user, webhook_id, active=body["active"], by=self.token)
        if "types" in body:
            webhooks.set_types(self.user, webhook_id, body["types"], self.token)
        return Response(webhook_view(webhooks.find(self.user, webhook_id, by=self.token)))

    @operation("delete_webhook", scope="notify")
    def delete(self, request: Request, webhook_id: UUID) -> None:
        """Delete a webhook, and its deliveries."""
        webhooks.delete(self.user, webhook_id, self.token)


class WebhookTestEndpoint(Endpoint):
    @operation("test_webhook", scope="notify", answers={202: WebhookDelivery})
    def post(self, request: Request, webhook_id: UUID) -> Response:
        """Send a message of the type `test`. The webhook's deliveries show how it went."""
        return Response(delivery_view(webhooks.send_test(self.user, webhook_id, self.token)), 202)


class WebhookDeliveriesEndpoint(Endpoint):
    @operation(
        "list_webhook_deliveries",
        scope="notify",
        query=PageQuery,
        answers={200: page_of(WebhookDelivery)},
    )
    def get(self, request: Request, webhook_id: UUID, query: Json) -> Response:
        """A webhook's deliveries, newest first."""
        rows = webhooks.find(self.user, webhook_id, by=self.token).deliveries.select_related(
            "notification"
        )
        return page(request, query, rows.order_by("-created_at", "id"), delivery_view)
