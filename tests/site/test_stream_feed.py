import asyncio
from datetime import timedelta
from uuid import UUID, uuid4

import pytest
from django.db.models import F

from games.models import Event, Match
from kariba_site.streams import feed as feeds
from kariba_site.streams.stream import HEARTBEAT, MAX_WAITING_BYTES, Grant, Stream
from tests.support.api import ok, start


class Tape:
    """Stands where a stream would, and keeps what is written to it."""

    def __init__(self, feed, player, match=None):
        token = player.user.tokens.get()
        self.grant = Grant(token.id, player.user.id, match and UUID(match["id"]), None)
        self.seq, self.text, self.ended = 0, b"", False
        feed.add(self)

    def write(self, text):
        self.text += text

    def end(self):
        self.ended = True


@pytest.fixture
def feed(db):
    return feeds.Feed()


def review(feed):
    feed.review_at = 0
    feed.step()


def test_idle_streams_cost_one_query_however_many(feed, ana, bobo, django_assert_num_queries):
    for _ in range(5):
        Tape(feed, ana, start(ana, bobo))
        Tape(feed, bobo)
    feed.step()
    feed.review_at = float("inf")
    with django_assert_num_queries(1):
        feed.step()


@pytest.mark.parametrize(("own_stream", "late"), [(True, 30), (False, 3600)])
def test_a_change_that_commits_late_is_still_told(feed, ana, bobo, own_stream, late):
    match = start(ana, bobo)
    tape = Tape(feed, bobo, None if own_stream else match)
    feed.step()
    seq = ana.move(match)["seq"]
    Match.objects.update(updated_at=F("updated_at") - timedelta(seconds=late))
    review(feed)
    assert b'"seq":%d,' % seq in tape.text


def test_an_idle_stream_ends_with_its_token(feed, ana, bobo):
    hers, his = Tape(feed, ana), Tape(feed, bobo)
    feed.step()
    ok(ana.post("/auth/logout"), 204)
    review(feed)
    assert (hers.ended, his.ended) == (True, False)


def test_a_damaged_match_ends_its_own_streams_and_no_other(feed, ana, bobo):
    damaged, sound = start(ana, bobo), start(ana, bobo)
    Event.objects.filter(match=damaged["id"]).update(payload={})
    bad, good = Tape(feed, ana, damaged), Tape(feed, ana, sound)
    feed.step()
    assert (bad.ended, good.ended, good.seq) == (True, False, sound["seq"])


def test_nothing_is_kept_of_streams_that_left(feed, ana, bobo):
    tapes = [Tape(feed, ana), Tape(feed, ana, start(ana, bobo))]
    feed.step()
    for tape in [*tapes, Tape(feed, bobo)]:
        feed.remove(tape)
    assert feed.is_empty()


def test_a_quiet_stream_gives_heartbeats():
    async def read_twice():
        stream = Stream(Grant(uuid4(), uuid4(), None, None))
        return [await stream.read(0.001), await stream.read(0.001)]

    assert asyncio.run(read_twice()) == [HEARTBEAT, HEARTBEAT]


def test_a_reader_who_falls_far_behind_is_let_go():
    async def flood():
        stream = Stream(Grant(uuid4(), uuid4(), None, None))
        for _ in range(1000):
            stream.write(b"x" * 1024)
        await asyncio.sleep(0)
        return len(await stream.read(1)), await stream.read(1)

    assert asyncio.run(flood()) == (MAX_WAITING_BYTES + 1024, b"")
