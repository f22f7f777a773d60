"""Many connections at once, shared out by person. Receivers hang until the test lets them go."""

import threading
from concurrent.futures import wait

import pytest
from django.db import connections
from django.test.utils import CaptureQueriesContext

from accounts.emails import account_mail
from accounts.lib import background
from accounts.models import Letter
from games.notifications import channels, outbox, senders, sweep
from games.notifications.models import Delivery, PushSubscription, Webhook
from games.notifications.transports import email, guarded_http, push, webhook
from tests.support.api import start
from tests.support.notices import verify
from tests.support.receiver import Subscriber

HOME = "https://127.0.0.1:1/"


class Hanging:
    """One channel's sender, driven by hand."""

    def __init__(self, channel):
        self.sender, self.answers = senders.Sender(channel), threading.Semaphore(0)

    def start(self):
        """Gives the readers of all that is under way."""
        channels.hand_out()
        self.sender.start()
        rows = [each.rows[0] for each in self.sender.under_way.values()]
        return [getattr(row, "notification", row).user for row in rows]

    def answer(self):
        for _ in self.sender.under_way:
            self.answers.release()
        for each in self.sender.under_way:
            each.result(20)
        self.sender.finish()


@pytest.fixture
def hanging(db, monkeypatch):
    made = []

    def make(channel):
        made.append(it := Hanging(channel))
        for transport in (email, webhook, push, account_mail):
            monkeypatch.setattr(transport, "send", lambda *_: it.answers.acquire(timeout=20))
        return it

    yield make
    made[0].answer()


def reach(player, channel, count=1):
    verify(player)
    for number in range(count):
        if channel == "webhook":
            Webhook.objects.create(user=player.user, url=HOME, format="standard", secret="AAAA")
        elif channel == "push":
            endpoint = f"{HOME}{player.user.id}/{number}"
            keys = Subscriber(endpoint).subscription["keys"]
            PushSubscription.objects.create(user=player.user, endpoint=endpoint, **keys)


def tell(player, count=1):
    for _ in range(count):
        outbox.tell(player.user, "warning")


@pytest.mark.parametrize("channel", ["email", "webhook", "push"])
def test_a_hanging_backlog_leaves_connections_for_others(
    channel, hanging, settings, monkeypatch, ana, bobo
):
    settings.CONNECTIONS = {channel: 4}
    monkeypatch.setattr(senders, "LOOK_AHEAD", 4)
    reach(bobo, channel, 5), reach(ana, channel), tell(bobo, 9)
    line = hanging(channel)
    assert line.start() == line.start() == [bobo.user] * 3
    tell(ana, 2)
    assert line.start() == line.start() == [*[bobo.user] * 3, ana.user]


def test_a_backlog_is_handed_out_a_share_at_a_time(monkeypatch, ana, bobo):
    monkeypatch.setattr(channels, "BATCH", 4)
    monkeypatch.setattr(channels, "SHARE", 2)
    verify(ana), verify(bobo), tell(bobo, 5), tell(ana)
    assert channels.hand_out()
    readers = sorted(Delivery.objects.values_list("notification__user__username", flat=True))
    assert readers == ["ana", "бобо", "бобо"]


def test_a_webhook_gets_one_at_a_time(hanging, ana):
    reach(ana, "webhook", 2), tell(ana, 3)
    line = hanging("webhook")
    assert line.start() == line.start() == [ana.user] * 2


def test_letters_and_mail_take_turns_at_a_relay_with_one_connection(hanging, settings, ana, bobo):
    settings.CONNECTIONS = {"email": 1}
    reach(ana, "email"), reach(bobo, "email"), tell(ana, 2), bobo.user.refresh_from_db()
    for _ in range(3):
        account_mail.queue_security_alert(bobo.user, account_mail.PASSWORD_CHANGED)
    line, order = hanging("email"), []
    for _ in range(5):
        order += line.start()
        line.answer()
    assert order == [bobo.user, ana.user, bobo.user, ana.user, bobo.user]


def test_one_sweep_has_twenty_mails_under_way_at_once(monkeypatch, ana):
    together = threading.Barrier(20, timeout=20)
    monkeypatch.setattr(email, "send", lambda *_: together.wait())
    verify(ana), tell(ana, 20), sweep.sweep()
    assert [each.status for each in Delivery.objects.all()] == ["sent"] * 20


def test_a_round_of_mail_takes_the_same_queries_however_many_it_has(
    monkeypatch, settings, ana, bobo
):
    settings.EMAIL_DELAY_SECONDS = 0
    monkeypatch.setattr(email, "send", lambda *_: None)
    verify(ana), verify(bobo)
    sender, costs = senders.Sender("email"), set()
    for count in (1, 5):
        for _ in range(count):
            start(ana, bobo), start(bobo, ana)
        channels.hand_out()
        with CaptureQueriesContext(connections["default"]) as captured:
            sender.start(), wait(sender.under_way), sender.finish()
        costs.add(len(captured))
    assert (len(costs), Delivery.objects.filter(status="sent").count()) == (1, 12)


def test_no_sending_thread_opens_a_database_connection(monkeypatch, settings, ana, bobo):
    def opened(_database):
        raise AssertionError("A sender used the database.")

    settings.EMAIL_DELAY_SECONDS = 0
    reach(ana, "webhook"), reach(ana, "push"), start(ana, bobo), ana.user.refresh_from_db()
    account_mail.queue(ana.user, account_mail.RESET)
    monkeypatch.setattr(guarded_http, "post", lambda *_: guarded_http.httpx.Response(200))
    monkeypatch.setattr(type(connections["default"]), "connect", opened)
    sweep.sweep()
    assert [each.status for each in (*Delivery.objects.all(), *Letter.objects.all())] == [
        "sent"
    ] * 4


def test_a_worker_that_is_told_to_stop_finishes_what_it_began_and_no_more(
    monkeypatch, settings, ana
):
    settings.CONNECTIONS = settings.CONNECTIONS | {"email": 1}
    monkeypatch.setattr(background, "stopping", threading.Event())
    monkeypatch.setattr(email, "send", lambda *_: background.stopping.set())
    verify(ana), tell(ana, 2), sweep.sweep()
    outcomes = sorted(Delivery.objects.values_list("status", "attempts"))
    assert outcomes == [("sent", 1), ("waiting", 0)]
