"""People whose notices go to a measure's own receivers."""

from django.db import transaction
from django.utils import timezone

from accounts.auth import tokens
from accounts.models import User
from games.notifications.models import Notification
from tests.support import tournaments
from tests.support.receiver import Subscriber


@transaction.atomic
def readers(name, count, url, channels, notices):
    """Makes people with so many of each channel, and so many notices due. Gives their tokens."""
    people, now = tournaments.users(count, f"{name}-"), timezone.now()
    for user in people:
        if "email" in channels:
            address = f"{user.username}@example.org"
            User.objects.filter(pk=user.pk).update(email=address, email_verified=True)
        for _ in range(channels.get("webhook", 0)):
            user.webhooks.create(url=f"{url}/{name}/webhook/", format="standard", secret="AAAA")
        for number in range(channels.get("push", 0)):
            endpoint = f"{url}/{name}/push/{user.id}-{number}"
            keys = Subscriber(endpoint).subscription["keys"]
            user.push_subscriptions.create(endpoint=endpoint, **keys)
    warning = {"type": "warning", "at": now, "due_at": now}
    told = (Notification(user=user, **warning) for user in people for _ in range(notices))
    Notification.objects.bulk_create(told)
    return [tokens.issue(user).secret for user in people]
