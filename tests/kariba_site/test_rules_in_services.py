"""A rule holds for whoever calls the service, with no serializer or form in front of it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.lib.errors import Invalid
from accounts.models import User
from games.api.notifications.push import SAMPLE_ENDPOINT, SAMPLE_KEY
from games.chat import services as chat
from games.chat.models import Message
from games.clocks import vacation
from games.notifications import outbox, subscriptions, webhooks
from games.services import blocking, invitations, lobby, pairing
from kariba_site.moderation import reports

AUTH = "A" * 22


def away_in(**time):
    return lambda user, match: vacation.start(user, timezone.now() + timedelta(**time))


def prefers(**changes):
    return lambda user, match: outbox.change_preferences(user, changes)


def says(text):
    return lambda user, match: chat.send(user, match, text)


def hooks(url, format_name="standard"):
    return lambda user, match: webhooks.create(user, url, format_name)


def pushes(endpoint=SAMPLE_ENDPOINT, key=SAMPLE_KEY, auth=AUTH):
    return lambda user, match: subscriptions.subscribe(user, endpoint, key, auth)


def reports_bobo(reason, text=""):
    return lambda user, match: reports.create(user, "бобо", reason, text)


def finds(entropy="", **wishes):
    return lambda user, match: pairing.find(user, wishes, entropy)


REFUSED = [
    ("starts_at", "out_of_range", away_in(days=367)),
    ("starts_at", "out_of_range", away_in(days=-2)),
    ("quiet_hours", "empty", prefers(quiet_hours={"start": "22:00", "end": "22:00"})),
    ("quiet_hours.end", "invalid", prefers(quiet_hours={"start": "22:00", "end": "24:00"})),
    ("quiet_hours.start", "invalid", prefers(quiet_hours={"end": "07:00"})),
    ("digest.at", "invalid", prefers(digest={"at": "noon"})),
    ("channels", "invalid_choice", prefers(channels={"gossip": {"email": True}})),
    ("channels.invited", "invalid_choice", prefers(channels={"invited": {"owl": True}})),
    ("text", "blank", says(" \n")),
    ("text", "max_length", says("x" * 1001)),
    ("text", "control_character", says("a\0b")),
    ("text", "control_character", says("\ud800")),
    ("url", "bad_address", hooks("http://hooks.example/kariba")),
    ("url", "bad_address", hooks("https://127.0.0.1/kariba")),
    ("url", "max_length", hooks("https://hooks.example/" + "x" * 2000)),
    ("format", "invalid_choice", hooks("https://hooks.example/kariba", "fax")),
    ("endpoint", "bad_address", pushes(endpoint="https://127.0.0.1/push")),
    ("keys.p256dh", "invalid", pushes(key="B" + "A" * 86)),
    ("keys.auth", "invalid", pushes(auth="AAAA")),
    ("reason", "invalid_choice", reports_bobo("boring")),
    ("text", "max_length", reports_bobo("spam", "x" * 4001)),
    ("turn_seconds", "min_value", finds(turn_seconds=1)),
    ("rated", "unfit", finds(rated=True, turn_seconds=3600)),
    ("entropy", "max_length", finds("x" * 65)),
    ("level", "invalid_choice", lambda user, match: lobby.fill_with_bots(user, match, "genius")),
    ("username", "unknown", lambda user, match: invitations.invite(user, match, "nobody")),
    ("username", "max_length", lambda user, match: invitations.invite(user, match, "x" * 151)),
    ("username", "yourself", lambda user, match: blocking.block(user, "ana")),
]


@pytest.mark.parametrize(("field", "code", "call"), REFUSED)
def test_a_service_refuses_and_changes_nothing(ana, bobo, settings, field, code, call):
    settings.WEBHOOK_ALLOW_PRIVATE = False
    match = ana.create()
    user_before = User.objects.values().get(pk=ana.user.pk)
    with pytest.raises(Invalid) as refused:
        call(ana.user, match["id"])
    assert [fault[:2] for fault in refused.value.faults] == [(field, code)]
    assert User.objects.values().get(pk=ana.user.pk) == user_before
    assert ana.get(f"/matches/{match['id']}").json() == match
    assert ana.user.webhooks.count() == ana.user.push_subscriptions.count() == 0


def test_a_message_is_stored_trimmed_with_plain_line_endings(ana):
    chat.send(ana.user, ana.create()["id"], " one\r\ntwo\rthree\n")
    assert Message.objects.get().text == "one\ntwo\nthree"
