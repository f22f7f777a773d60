"""Reading a player's inbox, and a stand-in for the transports."""

from datetime import timedelta

from accounts.models import User
from games.notifications.sweep import sweep
from games.notifications.transports import email, push, webhook


def inbox(player):
    """Oldest first."""
    return player.every("/me/notifications")[::-1]


def types(player):
    return [each["type"] for each in inbox(player)]


def deliveries(player, kind):
    return [one for each in inbox(player) if each["type"] == kind for one in each["deliveries"]]


def verify(player):
    address = f"{player.user.id}@example.org"
    User.objects.filter(pk=player.user.pk).update(email=address, email_verified=True)


def deliver_after(clock, **length):
    clock.time_machine.shift(timedelta(**length))
    clock.skip()
    sweep()


class Post:
    """Records what the transports are given. `act` runs in each attempt, and may fail it."""

    def __init__(self, monkeypatch):
        self.attempts, self.digests = [], []
        self.act = lambda delivery: None
        for transport in (email, webhook, push):
            monkeypatch.setattr(transport, "send", self.send)
        monkeypatch.setattr(email, "send_digest", self.send_digest)

    def send(self, delivery, message):
        self.attempts.append(delivery)
        self.act(delivery)

    def send_digest(self, deliveries, messages):
        self.digests.append([message.type for message in messages])
        self.act(deliveries[0])

    def types(self, channel):
        return [each.notification.type for each in self.attempts if each.channel == channel]
