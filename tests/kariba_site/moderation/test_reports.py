import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from games.chat import services as chat
from games.chat.models import Message
from kariba_site.moderation import reports
from kariba_site.moderation.models import Report
from kariba_site.ops import pruning
from tests.support.api import fields_at_fault, ok, refusal, start
from tests.support.chat import block, say

ABUSE = {"username": "бобо", "reason": "abuse"}


@pytest.fixture
def match(ana, bobo):
    return start(ana, bobo)


def report(player, **fields):
    return Report.objects.get(pk=ok(player.post("/reports", ABUSE | fields), 201)["id"])


def copied(made):
    return [message["text"] for message in made.copy["chat"]]


def test_a_report_copies_the_message_and_the_chat_around_it(ana, bobo, match, monkeypatch):
    monkeypatch.setattr(reports, "CONTEXT", 2)
    said = [say(bobo, match, text) for text in "abcdefg"]
    made = report(ana, message=said[3]["id"])

    assert (made.copy["message"], str(made.match_id)) == (said[3], match["id"])
    assert copied(made) == list("bcdef")
    assert copied(report(ana, match=match["id"])) == list("fg")


def test_the_copy_outlives_the_message_and_both_accounts(ana, bobo, match):
    made = report(ana, message=say(bobo, match, "rude")["id"])
    chat.erase(bobo.user)
    ana.user.delete()
    bobo.user.delete()

    made.refresh_from_db()
    assert (made.reporter, made.reported) == (None, None)
    assert (made.copy["username"], made.copy["message"]["text"]) == ("бобо", "rude")


def test_writing_and_then_blocking_does_not_escape_a_report(ana, bobo, match):
    message = say(bobo, match, "rude")
    block(bobo, ana)
    answer = ana.post("/reports", ABUSE | {"message": message["id"]})

    assert "rude" not in str(ok(answer, 201))
    assert copied(Report.objects.get()) == copied(report(ana, match=match["id"])) == ["rude"]


def test_what_one_cannot_see_is_refused_like_what_does_not_exist(ana, bobo, stranger, match):
    message = say(bobo, match)
    for field, real in (("match", match["id"]), ("message", message["id"])):
        unseen, unreal = (
            stranger.post("/reports", ABUSE | {field: each}) for each in (real, str(uuid.uuid4()))
        )
        assert ok(unseen, 404) == ok(unreal, 404)
    chat.set_hidden(Message.objects.get(), hidden=True)
    assert refusal(ana.post("/reports", ABUSE | {"message": message["id"]}))[0] == 404


def test_a_watchers_report_copies_no_chat(ana, bobo, stranger):
    match = start(ana, bobo, visibility="public")
    say(bobo, match)
    assert copied(report(stranger, match=match["id"], reason="cheating")) == []


def test_an_invitation_can_be_reported_after_blocking_its_sender(ana, bobo):
    match = bobo.create(invite=["ana"])
    say(bobo, match)
    block(ana, bobo)
    assert copied(report(ana, match=match["id"], reason="spam")) == []


def test_a_report_that_does_not_add_up_names_the_field(ana, bobo, match):
    alone = ana.create()
    for field, fields in [
        ("username", {"username": "nobody"}),
        ("username", {"username": "ana"}),
        ("reason", {"reason": "winning"}),
        ("text", {"text": "x" * 4001}),
        ("match", {"match": 7}),
        ("match", {"match": alone["id"]}),
        ("message", {"message": say(ana, match)["id"]}),
        ("message", {"message": say(bobo, match)["id"], "match": alone["id"]}),
    ]:
        assert fields_at_fault(ana.post("/reports", ABUSE | fields)) == [field]
    assert not Report.objects.exists()


def test_a_retry_makes_one_report(ana, bobo):
    first, again = (ana.post("/reports", ABUSE, {"Idempotency-Key": "k"}) for _ in range(2))
    assert ok(first, 201) == ok(again, 201)
    assert Report.objects.count() == 1


def test_a_report_is_deleted_180_days_after_it_is_closed(ana, bobo, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    closed, still_open = report(ana), report(ana, reason="name")
    time_machine.shift(timedelta(days=30))
    reports.close(closed)

    time_machine.shift(timedelta(days=180, seconds=-1))
    pruning.prune()
    assert Report.objects.count() == 2
    time_machine.shift(timedelta(seconds=1))
    pruning.prune()
    assert list(Report.objects.all()) == [still_open]
