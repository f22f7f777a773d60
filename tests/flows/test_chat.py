from functools import partial

from tests.support.chat import chat_of
from tests.support.server import race


def test_messages_sent_at_once_are_all_numbered_and_counted(server):
    match, players = server.match()
    sends = [partial(each.post, chat_of(match), {"text": "hi"}) for each in [*players] * 4]

    numbers = [answer.raise_for_status().json()["number"] for answer in race(sends)]

    assert sorted(numbers) == list(range(1, 9))
    assert [each.view(match)["unread_messages"] for each in players] == [4, 4]
