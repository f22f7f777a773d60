from django.urls import path

from games.api.notifications import inbox, preferences, push, webhooks

WEBHOOK = "me/webhooks/<uuid:webhook_id>"

urlpatterns = [
    path("me/notifications", inbox.InboxEndpoint.as_view()),
    path("me/notifications/read", inbox.ReadEndpoint.as_view()),
    path("me/preferences", preferences.PreferencesEndpoint.as_view()),
    path("me/webhooks", webhooks.WebhooksEndpoint.as_view()),
    path(WEBHOOK, webhooks.WebhookEndpoint.as_view()),
    path(f"{WEBHOOK}/test", webhooks.WebhookTestEndpoint.as_view()),
    path(f"{WEBHOOK}/deliveries", webhooks.WebhookDeliveriesEndpoint.as_view()),
    path("me/push-subscriptions", push.SubscriptionsEndpoint.as_view()),
    path("me/push-subscriptions/<uuid:subscription_id>", push.SubscriptionEndpoint.as_view()),
]
