from datetime import timedelta

import pytest
from django.apps import apps
from django.test import Client
from django.utils import timezone

from accounts.auth import registration_codes, tickets
from accounts.emails import account_mail
from accounts.models import Letter, Tally
from games.models import Outage
from games.notifications import leases, outbox, webhooks
from games.notifications.models import Delivery, Notification, Webhook
from kariba_site import tasks
from kariba_site.celery import app
from kariba_site.ops import pruning
from kariba_site.web.sending import submissions
from tests.support.api import ok, start
from tests.support.belongings import one_of_everything
from tests.support.oauth import App

DAYS = {
    "accounts.Tally": 1,
    "accounts.Submission": 1,
    "accounts.IdempotencyKey": 30,
    "accounts.Letter": 30,
    "accounts.RegistrationCode": 14 + 30,
    "accounts.ReservedName": 90,
    "sessions.Session": 90,
    "notifications.Notification": 90,
    "notifications.Delivery": 90,
    "accounts.Token": 180 + 30,
    "allauth_idp_oidc.Token": 180 + 30,
}


def counts():
    return {model._meta.label: model.objects.count() for model in apps.get_models()}


def test_each_kind_goes_on_its_day_and_nothing_else_goes(clock, ana, bobo, stranger):
    one_of_everything(ana, bobo, stranger)
    apps.get_model("allauth_idp_oidc.Token").objects.all().delete()  # that one never lapses
    App(stranger).sign_in(bobo)
    registration_codes.issue_code()
    submissions.claim("a form")
    account_mail.queue(ana.user, account_mail.VERIFY)
    Tally.objects.create(digest="a", ends_at=timezone.now() + timedelta(days=1))
    Notification.objects.filter(at=None).delete()
    for model in (Notification, Delivery, Letter):
        model.objects.update(due_at=None)
    before, began = counts(), timezone.now()

    for day in sorted(set(DAYS.values())):
        for early in (timedelta(seconds=1), timedelta(seconds=-1)):
            clock.skip(
                seconds=(began + timedelta(days=day) - early - timezone.now()).total_seconds()
            )
            tasks.prune()
            gone = {kind for kind, count in counts().items() if before[kind] and not count}
            age = timezone.now() - began
            assert gone == {kind for kind, days in DAYS.items() if timedelta(days=days) < age}
    assert counts() == before | dict.fromkeys(DAYS, 0)


def test_what_is_still_to_be_sent_stays(clock, ana):
    account_mail.queue(ana.user, account_mail.VERIFY)
    outbox.tell(ana.user, "test")
    handed_out = outbox.tell(ana.user, "test")
    Notification.objects.filter(pk=handed_out.pk).update(due_at=None)
    handed_out.deliveries.create(channel="email", due_at=timezone.now())
    before = counts()
    clock.skip(days=100)
    pruning.prune()
    assert counts() == before


def test_a_token_in_use_stays_and_that_of_a_lapsed_session_goes(clock, ana):
    Client().force_login(ana.user)
    tickets.token_of_session(ana.user, "key")
    for _ in range(2):
        clock.skip(days=100)
        pruning.prune()
        ok(ana.get("/me"))
        assert ana.user.tokens.count() == 1


def test_an_outage_stays_while_a_turn_may_be_owed_it(clock, ana, bobo):
    match = start(ana, bobo, turn_seconds=30 * 24 * 3600)
    clock.outage(days=5)
    clock.skip(days=31)
    pruning.prune()
    assert Outage.objects.exists()
    ok(bobo.post(f"/matches/{match['id']}/resign"))
    pruning.prune()
    assert not Outage.objects.exists()


@pytest.mark.django_db
def test_a_run_that_is_out_of_time_asks_for_another(monkeypatch):
    Tally.objects.bulk_create(Tally(digest=n, ends_at=timezone.now()) for n in "abc")
    asked = []
    monkeypatch.setattr(pruning, "BATCH", 2)
    monkeypatch.setattr(pruning, "RUN_SECONDS", 0)
    monkeypatch.setattr(tasks, "nudge", asked.append)
    for left in (1, 0):
        tasks.prune()
        assert (Tally.objects.count(), asked) == (left, [tasks.prune.name])
    assert app.conf.beat_schedule["prune"]["task"] == tasks.prune.name


def test_a_webhooks_test_goes_though_it_never_reached_the_inbox(clock, ana):
    hook = Webhook.objects.create(user=ana.user, url="https://example.com/", format="standard")
    delivery = webhooks.send_test(ana.user, hook.pk)
    clock.skip(days=31)
    pruning.prune()
    leases.finish(delivery, "sent")
    for days, left in ((29, 1), (2, 0)):
        clock.skip(days=days)
        pruning.prune()
        assert Notification.objects.count() == left
