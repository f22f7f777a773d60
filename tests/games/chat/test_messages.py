import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from games.chat import selectors, services
from games.chat.models import Message
from tests.support.api import fields_at_fault, ok, refusal, start
from tests.support.chat import chat_of, heard, say, unread


@pytest.fixture
def match(ana, bobo):
    return start(ana, bobo)


def test_players_talk_before_during_and_after_a_match(ana, bobo):
    match = ana.create()
    say(ana, match, "before")
    bobo.join(match)
    sent = say(bobo, match, "during")
    ok(ana.post(f"/matches/{match['id']}/resign"))
    say(ana, match, "after")

    assert heard(bobo, match) == ["before", "during", "after"]
    assert ana.every(chat_of(match))[1] == sent
    assert (sent["number"], sent["username"]) == (2, "бобо")


def test_a_message_changes_the_view_but_not_the_log(ana, bobo, match):
    say(bobo, match)
    view = ana.view(match)
    assert view["seq"] == match["seq"]
    assert view["updated_at"] > match["updated_at"]


@pytest.mark.parametrize(
    ("options", "status"),
    [({}, 404), ({"visibility": "public"}, 403), ({"invite": ["stranger"]}, 403)],
)
def test_strangers_watchers_and_the_merely_invited_have_no_chat(ana, stranger, options, status):
    match = ana.create(**options)
    say(ana, match)

    assert refusal(stranger.get(chat_of(match)))[0] == status
    assert refusal(stranger.post(chat_of(match), {"text": "hi"}))[0] == status
    assert refusal(stranger.post(f"{chat_of(match)}/read"))[0] == status
    assert not selectors.visible(match["id"], stranger.user)


def test_someone_who_leaves_loses_the_chat(ana, bobo):
    match = start(ana, bobo, players=3)
    say(ana, match)
    assert bobo.post(f"/matches/{match['id']}/leave").status_code < 300
    assert refusal(bobo.get(chat_of(match))) == (404, "not_found")


@pytest.mark.parametrize("text", ["", " \n", "x" * 1001, "a\0b", "\x1b[2J", "\ud800", 7, None])
def test_what_is_not_a_message_is_refused(ana, match, text):
    assert fields_at_fault(ana.post(chat_of(match), {"text": text})) == ["text"]


@pytest.mark.parametrize("text", ["🐘" * 1000, "one\n\ttwo", "<b>&amp;</b>", "שלום"], ids=len)
def test_text_arrives_as_it_was_typed(ana, bobo, match, text):
    say(ana, match, text)
    assert heard(bobo, match) == [text]


def test_a_windows_line_ending_is_one_character(ana, match):
    assert say(ana, match, "a\r\n" * 499 + "bc")["text"] == "a\n" * 499 + "bc"


def test_a_retry_sends_one_message(ana, bobo, match):
    key = {"Idempotency-Key": "k"}
    first, again = (ok(ana.post(chat_of(match), {"text": "hi"}, key), 201) for _ in range(2))

    assert first == again
    assert refusal(ana.post(chat_of(match), {"text": "ho"}, key))[1] == "idempotency_key_reused"
    assert (heard(bobo, match), unread(bobo, match)) == (["hi"], 1)


def test_the_chat_is_paged_either_way(ana, match):
    for text in "abcde":
        say(ana, match, text)
    assert heard(ana, match, "?limit=2&after=1") == list("bcde")
    assert heard(ana, match, "?limit=2&newest_first=true") == list("edcba")


def test_a_longer_chat_takes_no_more_queries(ana, bobo, match, django_assert_max_num_queries):
    say(ana, match)
    with CaptureQueriesContext(connection) as short:
        heard(bobo, match)
    allowed = len(short)
    for player in (ana, bobo) * 3:
        say(player, match)
    with django_assert_max_num_queries(allowed):
        heard(bobo, match)


def test_unread_counts_only_fall_as_far_as_one_has_read(ana, bobo, match):
    def read(**body):
        return ok(bobo.post(f"{chat_of(match)}/read", body))["unread_messages"]

    for _ in range(3):
        say(ana, match)
    assert (unread(ana, match), unread(bobo, match)) == (0, 3)
    assert bobo.every("/matches")[0]["unread_messages"] == 3
    assert [read(number=2), read(number=1), read(number=10**30)] == [1, 1, 0]
    say(ana, match)
    assert [unread(bobo, match), read()] == [1, 0]


def test_a_hidden_message_is_shown_to_nobody_until_it_is_restored(ana, bobo, match):
    message = Message.objects.get(pk=say(ana, match)["id"])

    services.set_hidden(message, hidden=True)
    assert (heard(ana, match), heard(bobo, match), unread(bobo, match)) == ([], [], 0)
    services.set_hidden(message, hidden=False)
    assert (heard(bobo, match), unread(bobo, match)) == (["hello"], 1)


def test_erased_messages_are_gone_and_their_numbers_are_not_used_again(ana, bobo, match):
    say(ana, match)
    services.erase(ana.user)

    assert list(Message.objects.values_list("author", "text")) == [(None, "")]
    assert (heard(bobo, match), unread(bobo, match)) == ([], 0)
    assert say(bobo, match)["number"] == 2


def test_a_message_without_an_author_is_not_shown(ana, bobo, match):
    say(ana, match)
    Message.objects.update(author=None)
    assert heard(bobo, match) == []
