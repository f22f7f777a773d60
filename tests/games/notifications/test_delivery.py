from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from accounts.emails import account_mail
from accounts.lib.send_errors import GiveUp, TryLater
from accounts.models import Letter, User
from games.notifications import channels, delivery, leases, outbox
from games.notifications.models import Delivery, PushSubscription, Webhook
from games.notifications.sweep import sweep
from games.store import log, position_cache
from tests.support.api import ok, start
from tests.support.notices import Post, deliver_after, deliveries, verify

WEEK = 7 * 24 * 3600
HOME = "https://127.0.0.1:1/"


@pytest.fixture
def post(monkeypatch, settings, ana):
    settings.EMAIL_DELAY_SECONDS = 120
    verify(ana)
    return Post(monkeypatch)


def hook(player):
    return Webhook.objects.create(user=player.user, url=HOME, format="standard", secret="")


def subscribe(player):
    return PushSubscription.objects.create(user=player.user, endpoint=HOME)


def raising(error):
    def act(*args):
        raise error

    return act


def outcome(player, kind="warning"):
    return [(each["status"], each["attempts"], each["error"]) for each in deliveries(player, kind)]


def sweep_in_thread():
    try:
        sweep()
    finally:
        connection.close()


def test_each_channel_is_told_once_however_often_the_task_comes(clock, post, ana, bobo):
    hook(ana), subscribe(ana), start(ana, bobo, turn_seconds=WEEK)
    for _ in range(3):
        deliver_after(clock, hours=1)
    assert [post.types(each) for each in ("email", "webhook", "push")] == [["your_turn"]] * 3


def test_a_move_within_the_delay_cancels_the_mail(clock, post, ana, bobo):
    match = start(ana, bobo)
    deliver_after(clock, seconds=119)
    ana.move(match)
    deliver_after(clock, seconds=1)
    assert (post.attempts, outcome(ana, "your_turn")) == ([], [("cancelled", 0, None)])


def test_looking_at_the_match_or_the_inbox_does_not_cancel_the_mail(clock, post, ana, bobo):
    match = start(ana, bobo)
    deliver_after(clock, seconds=60)
    ana.view(match), ok(ana.post("/me/notifications/read"))
    deliver_after(clock, seconds=60)
    assert post.types("email") == ["your_turn"]


def test_a_warning_is_checked_again_before_its_retry(clock, post, ana, bobo):
    match = start(ana, bobo, turn_seconds=400)
    post.act = raising(TryLater("Busy."))
    deliver_after(clock, seconds=300)
    ana.move(match)
    deliver_after(clock, seconds=10)
    assert outcome(ana, "deadline_near") == [("cancelled", 1, "Busy.")]


@pytest.mark.parametrize(
    "change",
    [
        {"email_verified": False},
        {"is_active": False},
        {"preferences": {"channels": {"your_turn": {"email": False}}}},
    ],
)
def test_a_waiting_mail_follows_its_readers_changes(clock, post, ana, bobo, change):
    start(ana, bobo), sweep()
    User.objects.filter(pk=ana.user.pk).update(**change)
    deliver_after(clock, minutes=3)
    assert (post.attempts, Delivery.objects.get().status) == ([], "cancelled")


def test_a_failing_mail_is_retried_ever_more_slowly_and_then_shown_as_failed(clock, post, ana):
    post.act = raising(TryLater("Busy."))
    outbox.tell(ana.user, "warning"), sweep()
    for attempts, wait in enumerate((3, 30, 120, 600, 3600, 14400, 43200), 1):
        deliver_after(clock, seconds=wait - 1)
        assert outcome(ana) == [("waiting", attempts, "Busy.")]
        deliver_after(clock, seconds=1)
    deliver_after(clock, days=9)
    assert outcome(ana) == [("failed", 8, "Busy.")]
    assert [each.id for each in post.attempts] == [post.attempts[0].id] * 8


def test_a_refusal_is_final_and_its_text_is_made_safe(post, ana):
    post.act = raising(GiveUp("No\0" + "o" * 999))
    outbox.tell(ana.user, "warning"), sweep()
    assert outcome(ana) == [("failed", 1, "No " + "o" * 197)]


def test_a_receiver_may_ask_for_a_longer_wait(clock, post, ana):
    post.act = raising(TryLater("Busy.", seconds=90))
    outbox.tell(ana.user, "warning"), sweep()
    post.act = lambda delivery: None
    deliver_after(clock, seconds=89)
    assert len(post.attempts) == 1
    deliver_after(clock, seconds=1)
    assert outcome(ana) == [("sent", 2, None)]


def test_a_fault_of_our_own_is_retried_and_its_text_is_not_shown(post, ana):
    post.act = raising(KeyError("a secret"))
    outbox.tell(ana.user, "warning"), sweep()
    assert outcome(ana) == [("waiting", 1, "Something went wrong on this server.")]


def test_a_dead_workers_delivery_is_taken_up_when_its_lease_ends(clock, post, ana):
    outbox.tell(ana.user, "warning"), channels.hand_out()
    stale = leases.take(Delivery.objects.all())
    deliver_after(clock, seconds=29)
    assert post.attempts == []
    deliver_after(clock, seconds=1)
    leases.settle(stale, GiveUp("Too late to count."))
    assert outcome(ana) == [("sent", 2, None)]


def test_a_reader_whose_settings_are_broken_holds_up_nobody(clock, post, ana, bobo):
    verify(bobo)
    broken = {"quiet_hours": {"start": "22:00", "end": "08:00"}}
    User.objects.filter(pk=bobo.user.pk).update(preferences=broken, time_zone="Gone/Away")
    outbox.tell(bobo.user, "warning"), outbox.tell(ana.user, "warning"), sweep()
    assert (outcome(ana)[0][0], outcome(bobo)[0][:2]) == ("sent", ("waiting", 1))


def test_a_subscription_may_vanish_while_it_is_sent_to(post, bobo, monkeypatch):
    subscription, finish = subscribe(bobo), delivery.finish
    monkeypatch.setattr(delivery, "finish", lambda ends: (subscription.delete(), finish(ends)))
    outbox.tell(bobo.user, "warning"), sweep()
    assert (post.types("push"), outcome(bobo)) == (["warning"], [])


def test_quiet_hours_hold_mail_and_push_but_not_webhooks(clock, post, ana):
    hook(ana), subscribe(ana)
    ok(ana.patch("/me/preferences", {"quiet_hours": {"start": "11:00", "end": "14:00"}}))
    outbox.tell(ana.user, "warning")
    deliver_after(clock, minutes=119)
    assert [each.channel for each in post.attempts] == ["webhook"]
    deliver_after(clock, minutes=1)
    assert outcome(ana) == [("sent", 1, None)] * 3


def test_a_digest_gathers_what_is_still_true_but_no_warning_waits_for_it(clock, post, ana, bobo):
    ok(ana.patch("/me/preferences", {"digest": {"at": "09:00"}}))
    played, _, _ = (start(ana, bobo, turn_seconds=each) for each in (WEEK, WEEK, 24 * 3600))
    deliver_after(clock, hours=18)
    assert (post.types("email"), post.digests) == (["deadline_near"], [])
    ana.move(played)
    deliver_after(clock, hours=3)
    deliver_after(clock, hours=1)
    assert (post.types("email"), post.digests) == (["deadline_near"], [["your_turn"] * 2])


def test_ending_the_digest_lets_held_mail_go(clock, post, ana):
    ok(ana.patch("/me/preferences", {"digest": {"at": "09:00"}}))
    outbox.tell(ana.user, "warning"), sweep()
    assert post.attempts == []
    ok(ana.patch("/me/preferences", {"digest": None})), sweep()
    assert post.types("email") == ["warning"]


def test_mail_that_was_held_before_the_upgrade_is_let_go_too(clock, post, ana):
    ok(ana.patch("/me/preferences", {"digest": {"at": "09:00"}}))
    outbox.tell(ana.user, "warning"), sweep()
    Delivery.objects.update(held_for=None)
    migration = import_module("games.notifications.migrations.0010_held_for")
    migration.name_readers(apps, connection.schema_editor())
    ok(ana.patch("/me/preferences", {"digest": None})), sweep()
    assert post.types("email") == ["warning"]


def test_a_letter_is_retried_like_any_mail(clock, monkeypatch, sign_up):
    sign_up("vera", email="vera@example.org")
    monkeypatch.setattr(account_mail, "send", raising(TryLater("Busy.")))
    sweep()
    monkeypatch.setattr(account_mail, "send", lambda letter: None)
    deliver_after(clock, seconds=3)
    assert list(Letter.objects.values_list("status", "attempts")) == [("sent", 2)]


def test_handing_out_costs_the_same_however_many_wait(ana, bobo):
    costs = set()
    for count in (1, 20):
        for _ in range(count):
            outbox.tell(ana.user, "warning"), outbox.tell(bobo.user, "warning")
        with CaptureQueriesContext(connection) as captured:
            channels.hand_out()
        costs.add(len(captured))
    assert len(costs) == 1


@pytest.mark.django_db(transaction=True)
def test_sweeps_at_once_send_each_notice_once(post, ana):
    hook(ana)
    for _ in range(10):
        outbox.tell(ana.user, "warning")
    with ThreadPoolExecutor(4) as pool:
        for each in [pool.submit(sweep_in_thread) for _ in range(4)]:
            each.result()
    while sweep():
        pass
    assert len(post.attempts) == len({each.id for each in post.attempts}) == 20


def test_answered_calls_to_move_are_cancelled_together(post, ana, bobo):
    hook(ana), hook(bobo)
    view, costs = start(ana, bobo, games=3), set()
    for count in (2, 10):
        for _ in range(count):
            channels.hand_out()
            mover = (ana, bobo)[view["to_move"]]
            mover.move(view, mover.view(view)["legal_moves"][0])
            view = mover.view(view)
        with CaptureQueriesContext(connection) as captured:
            sweep()
        costs.add(len(captured))
    hooked = Delivery.objects.filter(channel="webhook").values_list("status", "attempts")
    assert Counter(hooked) == {("cancelled", 0): 11, ("sent", 1): 2}
    assert len(costs) == 1


def test_what_was_sent_is_not_sent_again_though_it_looks_due(post, ana):
    outbox.tell(ana.user, "warning"), sweep()
    Delivery.objects.update(due_at=F("created_at"))
    assert not sweep()
    assert post.types("email") == ["warning"]


def test_wording_a_mail_replays_no_log(clock, post, ana, bobo, monkeypatch):
    start(ana, bobo)
    position_cache.forget_all()
    monkeypatch.delattr(log, "_replay")
    deliver_after(clock, minutes=10)
    assert "your_turn" in post.types("email")
