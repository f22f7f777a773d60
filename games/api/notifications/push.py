"""The caller's Web Push subscriptions."""

from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api_base.endpoint import Endpoint, operation
from accounts.lib.api.pagination import PageQuery, page, page_of
from accounts.lib.api.serializers import Body, Json, Text, example
from games.api.notifications.fields import PublicUrl
from games.api.notifications.origin import SAMPLE_ORIGIN, WithOrigin
from games.notifications import origins, subscriptions
from games.notifications.models import PushSubscription

SAMPLE_ENDPOINT = "https://push.example/send/4fJ2"
SAMPLE_KEY = (
    "BGLZd52-6bBTQEJ0LTq1TK3B0jiYD86X27TdncHbb7OTrVrMvZHp2CRP8V13EWfO4KLtUfa752p42lQKag8JlX4"
)


class PushKeys(Body):
    p256dh = Text(max_length=100)
    auth = Text(max_length=32)

    def validate_p256dh(self, text: str) -> str:
        return subscriptions.clean_public_key(text)

    def validate_auth(self, text: str) -> str:
        return subscriptions.clean_auth_secret(text)


@example(
    endpoint=SAMPLE_ENDPOINT, expirationTime=None, keys={"p256dh": SAMPLE_KEY, "auth": "A" * 22}
)
class NewPushSubscription(Body):
    endpoint = PublicUrl()
    expirationTime = serializers.FloatField(  # noqa: N815 (the browser's name for it)
        required=False, allow_null=True, help_text="Ignored."
    )
    keys = PushKeys()


@example(
    id="e3a85b17-9f40-4c62-b7d1-25c6f08a94be",
    endpoint=SAMPLE_ENDPOINT,
    created_at="2027-01-07T18:30:00Z",
    **SAMPLE_ORIGIN,
)
class PushSubscriptionView(WithOrigin):
    id = serializers.CharField()
    endpoint = serializers.CharField()
    created_at = serializers.DateTimeField()


def subscription_view(row: PushSubscription) -> Json:
    return {"id": row.id, "endpoint": row.endpoint, "created_at": row.created_at, **origins.of(row)}


class SubscriptionsEndpoint(Endpoint):
    @operation(
        "list_push_subscriptions",
        scope="notify",
        query=PageQuery,
        answers={200: page_of(PushSubscriptionView)},
    )
    def get(self, request: Request, query: Json) -> Response:
        """The devices that get your pushes. Without `account`, only this grant's or token's."""
        rows = subscriptions.of(self.user, self.token)
        return page(request, query, rows, subscription_view)

    @operation(
        "create_push_subscription",
        scope="notify",
        body=NewPushSubscription,
        answers={201: PushSubscriptionView},
    )
    def post(self, request: Request, body: Json) -> Response:
        """Get pushes in a browser.

        Subscribe with the server's `vapid_public_key`, and send `PushSubscription.toJSON()`.
        Sending the same endpoint again renews it.
        """
        row = subscriptions.subscribe(self.user, body["endpoint"], **body["keys"], by=self.token)
        return Response(subscription_view(row), 201)


class SubscriptionEndpoint(Endpoint):
    @operation("delete_push_subscription", scope="notify")
    def delete(self, request: Request, subscription_id: UUID) -> None:
        """Stop pushes to a browser."""
        subscriptions.unsubscribe(self.user, subscription_id, self.token)
