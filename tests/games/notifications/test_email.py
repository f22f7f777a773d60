import pytest
from django.test import Client

from accounts import preferences
from accounts.emails import account_mail
from games.notifications import outbox
from games.notifications.messages import compose
from games.notifications.models import Delivery, Notification
from games.notifications.transports import email
from games.notifications.transports.base import GiveUp
from tests.support.api import ok, start
from tests.support.notices import deliver_after, deliveries, inbox, verify
from tests.support.smtp import link_in, text_of


@pytest.fixture
def turn(ana, bobo):
    """Starts a match, and gives ana's delivery and message."""
    ana.user.email, ana.user.email_verified = "ana@example.com", True
    ana.user.save()

    def turn():
        note = Notification(user=ana.user, type="your_turn", match_id=start(ana, bobo)["id"])
        return Delivery(notification=note, channel="email"), compose(note)

    return turn


def types_mailed(player):
    channels = ok(player.get("/me/preferences"))["channels"]
    return [kind for kind, chosen in channels.items() if chosen["email"]]


def test_a_mail_says_the_same_in_text_and_html(turn, smtp):
    delivery, message = turn()
    email.send(delivery, message)
    [mail] = smtp.to("ana@example.com", "Your turn against бобо")
    assert link_in(mail) == message.url
    for kind in ("plain", "html"):
        assert all(part in text_of(mail, kind) for part in (*message.lines, message.url))


def test_an_address_that_is_not_confirmed_gets_nothing(ana, turn, smtp):
    ana.user.email_verified = False
    with pytest.raises(GiveUp):
        email.send(*turn())
    assert smtp.mails == []


def test_one_click_stops_all_mail_but_following_the_link_does_not(ana, turn, smtp, settings):
    settings.BASE_URL = "https://testserver"
    email.send(*turn())
    [mail], client = smtp.mails, Client(enforce_csrf_checks=True)
    assert mail["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    link = dict(mail.raw_items())["List-Unsubscribe"].removeprefix("<").removesuffix(">")
    assert link in text_of(mail)
    assert "<form" in client.get(link).text
    assert client.post(link + "x").status_code == 400
    assert "your_turn" in types_mailed(ana)
    assert client.post(link, {"List-Unsubscribe": "One-Click"}).status_code == 200
    assert types_mailed(ana) == []
    ana.user.refresh_from_db()
    assert not preferences.wants(ana.user, "a_later_type", "email")
    assert preferences.wants(ana.user, "your_turn", "push")
    ok(ana.patch("/me/preferences", {"channels": {"your_turn": {"email": True}}}))
    assert types_mailed(ana) == ["your_turn"]


def test_a_digest_is_one_mail_whose_id_changes_only_with_its_contents(turn, smtp):
    rows, messages = zip(turn(), turn(), strict=True)
    email.send_digest(rows, messages)
    email.send_digest(rows[::-1], messages[::-1])
    email.send_digest(rows[:1], messages[:1])
    both, again, fewer = smtp.mails
    assert both["Subject"] == "Your Kariba digest: 2 updates"
    assert all(message.url in text_of(both) for message in messages)
    assert both["Message-ID"] == again["Message-ID"] != fewer["Message-ID"]


def test_a_notice_and_an_account_mail_both_outlast_the_senders_quota(clock, ana, smtp):
    verify(ana)
    ana.user.refresh_from_db()
    outbox.tell(ana.user, "warning")
    account_mail.queue_security_alert(ana.user, account_mail.PASSWORD_CHANGED)
    smtp.refusals += ["550 5.4.5 Too many mails today"] * 2
    deliver_after(clock, seconds=0)
    assert (smtp.refusals, smtp.mails) == ([], [])
    deliver_after(clock, seconds=3)
    assert len(smtp.to(ana.user.email)) == 2
    assert len(smtp.to(ana.user.email, "password")) == 1


@pytest.fixture
def declined(clock, ana, bobo, smtp):
    """bobo has declined ana's invitation, and nothing has been sent yet."""
    verify(ana)
    ana.user.refresh_from_db()
    ok(bobo.post(f"/matches/{ana.create(invite=['бобо'])['id']}/leave"))
    return lambda: [
        (each["status"], each["attempts"]) for each in deliveries(ana, "invitation_declined")
    ]


def test_an_accepted_mail_has_the_words_of_the_inbox(clock, ana, smtp, declined):
    deliver_after(clock, seconds=0)
    [mail], [notice] = smtp.mails, inbox(ana)
    assert mail["Subject"] == notice["title"] == "бобо declined your invitation"
    assert all(part in text_of(mail) for part in (*notice["lines"], notice["url"]))
    assert declined() == [("sent", 1)]


def test_a_refused_mail_is_tried_again_or_shown_as_failed(clock, smtp, declined):
    smtp.refusals += ["451 Busy", "554 5.6.0 Not this one"]
    deliver_after(clock, seconds=0)
    assert declined() == [("waiting", 1)]
    deliver_after(clock, seconds=3)
    assert (declined(), smtp.mails) == ([("failed", 2)], [])


def test_a_server_that_hangs_is_left_and_gets_the_mail_later(clock, smtp, declined, monkeypatch):
    smtp.hangs = True
    with monkeypatch.context() as patch:
        patch.setattr("accounts.lib.mail.LIMIT_SECONDS", 0.5)
        deliver_after(clock, seconds=0)
    assert (declined(), smtp.mails) == ([("waiting", 1)], [])
    smtp.hangs = False
    deliver_after(clock, seconds=3)
    assert (declined(), len(smtp.mails)) == ([("sent", 2)], 1)


@pytest.mark.parametrize("is_read", [False, True])
def test_a_message_is_mailed_only_if_it_stays_unread(clock, ana, bobo, smtp, settings, is_read):
    settings.EMAIL_DELAY_SECONDS = 60
    verify(ana)
    chat = f"/matches/{start(bobo, ana)['id']}/messages"
    ok(bobo.post(chat, {"text": "A secret"}), 201)
    deliver_after(clock, seconds=0)
    if is_read:
        ok(ana.post(f"{chat}/read"))
    deliver_after(clock, seconds=60)
    assert [mail["Subject"] for mail in smtp.mails] == ["бобо wrote in your match's chat"][is_read:]
    assert not any("A secret" in text_of(mail) for mail in smtp.mails)
