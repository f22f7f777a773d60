import pytest
from django.utils import translation

from accounts.emails import account_mail
from games import wording
from games.notifications.messages import compose
from games.notifications.models import Delivery, Notification
from games.notifications.transports import email
from tests.support.api import ok, start
from tests.support.smtp import text_of

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def reader(ana):
    ok(ana.patch("/me", {"language": "bg", "time_zone": "Europe/Sofia"}))
    ana.user.refresh_from_db()
    ana.user.email, ana.user.email_verified = "ana@example.com", True
    ana.user.save()
    return ana


def turn_of(player, match):
    note = Notification(user=player.user, type="your_turn", match_id=match["id"])
    return Delivery(notification=note, channel="email"), compose(note)


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "мишка сурикат зебра жираф щраус леопард носорог слон"),
        (2, "мишки суриката зебри жирафа щрауса леопарда носорога слона"),
    ],
)
def test_animals_take_the_count_form(count, words):
    with translation.override("bg"):
        counted = [wording.cards(animal, count) for animal in range(1, 9)]
    assert counted == [f"{count} {word}" for word in words.split()]


def test_each_player_is_told_in_their_own_language(reader, bobo):
    match = start(reader, bobo, first_seat=1)
    bobo.move(match, bobo.view(match)["legal_moves"][0])
    _, message = turn_of(reader, match)
    deadline, move = message.lines
    assert message.title == "Твой ред е срещу бобо"
    assert deadline == "Срок за хода: събота 9 януари 2027, 14:00 (Europe/Sofia)."
    assert move.startswith("бобо изигра ")
    assert turn_of(bobo, match)[1].title == "Your turn against ana"


def test_a_mail_is_bulgarian_from_its_subject_to_its_foot(reader, bobo, smtp):
    email.send(*turn_of(reader, start(reader, bobo)))
    [mail] = smtp.to("ana@example.com", "Твой ред е срещу бобо")
    assert 'lang="bg"' in text_of(mail, "html")
    for kind in ("plain", "html"):
        assert "Отвори мача" in text_of(mail, kind)
        assert "Отписване" in text_of(mail, kind)


def test_a_digest_counts_its_news(reader, bobo, smtp):
    deliveries, messages = zip(
        *(turn_of(reader, start(reader, bobo)) for _ in range(2)), strict=True
    )
    email.send_digest(deliveries[:1], messages[:1])
    email.send_digest(deliveries, messages)
    subjects = [mail["Subject"] for mail in smtp.mails]
    assert subjects == ["Обзор от Kariba: 1 новина", "Обзор от Kariba: 2 новини"]


def test_mail_about_the_account_is_bulgarian_too(reader, smtp):
    account_mail.send(account_mail.queue(reader.user, account_mail.RESET))
    [mail] = smtp.to("ana@example.com", "Нова парола за Kariba")
    assert "Избери нова парола" in text_of(mail)


def test_the_api_stays_english(reader):
    assert reader.get("/users/nobody").json()["detail"] == "Nobody has this name."
