import asyncio
import json
from datetime import timedelta
from unittest import mock
from uuid import UUID, uuid4

import pytest
from django.db.models import F
from django.utils import timezone

from accounts.auth import bearer
from accounts.lib.errors import Refusal
from accounts.models import Block
from games.chat import services as chat
from games.models import Event, Match
from kariba_site.streams import entrance, slots, snapshots
from kariba_site.streams import feed as feeds
from kariba_site.streams.models import Slot
from kariba_site.streams.stream import HEARTBEAT, MAX_WAITING_BYTES, Admission, Stream
from tests.support.api import Player, ok, start
from tests.support.oauth import App, holder_of


class Tape(Stream):
    """Stands where a stream would, and keeps what is written to it."""

    def __init__(self, feed, player, match=None, after=None, slot=None):
        token = bearer.use(player.token)
        admission = Admission(token.id, token.user_id, match and UUID(match["id"]), after, slot)
        with mock.patch("asyncio.get_running_loop"):
            super().__init__(admission)
        self.text = b""
        feed.add(self)

    def write(self, text):
        self.text += text

    def end(self):
        self.ended = True

    def told(self, kind, field):
        lines = (line for line in self.text.splitlines() if line.startswith(b"data: "))
        return [each[field] for line in lines if (each := json.loads(line[6:]))["type"] == kind]


@pytest.fixture
def feed(db, no_rate_limits):
    return feeds.Feed()


def review(feed):
    feed.review_at = feed.long_look_at = 0
    feed.step()


def test_idle_streams_cost_one_query_however_many(feed, ana, bobo, django_assert_num_queries):
    for _ in range(5):
        Tape(feed, ana, start(ana, bobo))
        Tape(feed, bobo)
    feed.step()
    feed.review_at = feed.long_look_at = float("inf")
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


def test_an_apps_stream_outlives_a_refresh_and_ends_with_its_grant(feed, ana, bobo):
    app, match = App(bobo), start(ana, bobo)
    tokens = app.sign_in(ana)
    tape = Tape(feed, holder_of(tokens), match)
    tokens = ok(app.refresh(tokens))
    feed.step()
    assert (tape.ended, tape.seq) == (False, match["seq"])
    ok(holder_of(tokens).post("/auth/logout"), 204)
    ana.move(match)
    feed.step()
    assert (tape.ended, tape.seq) == (True, match["seq"])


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
        stream = Stream(Admission(uuid4(), uuid4(), None, None))
        return [await stream.read(0.001), await stream.read(0.001)]

    assert asyncio.run(read_twice()) == [HEARTBEAT, HEARTBEAT]


def test_a_reader_who_falls_far_behind_is_let_go():
    async def flood():
        stream = Stream(Admission(uuid4(), uuid4(), None, None))
        for _ in range(1000):
            stream.write(b"x" * 1024)
        await asyncio.sleep(0)
        return len(await stream.read(1)), await stream.read(1)

    assert asyncio.run(flood()) == (MAX_WAITING_BYTES + 1024, b"")


def test_a_change_that_nobody_follows_is_not_read(feed, ana, bobo, django_assert_num_queries):
    tape, match = Tape(feed, Player.signed_up("chipo")), start(ana, bobo)
    feed.step()
    feed.review_at = feed.long_look_at = float("inf")
    ana.move(match)
    with django_assert_num_queries(2):
        feed.step()
    assert tape.told("match_changed", "seq") == []


def test_new_chat_reaches_players_once_and_nobody_else(feed, ana, bobo):
    watcher, blocker = Player.signed_up("chipo"), Player.signed_up("dada")
    match = start(ana, bobo, blocker, visibility="public")
    Block.objects.create(blocker=blocker.user, blocked=ana.user)
    chat.send(ana.user, match["id"], "earlier")
    tapes = [Tape(feed, each, match) for each in (ana, bobo, watcher, blocker)]
    feed.step()
    chat.set_hidden(chat.send(bobo.user, match["id"], "rude"), hidden=True)
    chat.send(ana.user, match["id"], "hello\n\nid: 99")
    feed.step()
    ana.move(match)
    feed.step()
    heard = [tape.told("chat", "text") for tape in tapes]
    assert heard == [["hello\n\nid: 99"], ["hello\n\nid: 99"], [], []]
    assert b"\n\nevent: chat\ndata: " in tapes[1].text
    assert b"\nid: 99" not in tapes[1].text


def test_my_stream_tells_once_of_a_match_that_i_left(feed, ana, bobo):
    match = ana.create(players=3)
    bobo.join(match)
    tape, before = Tape(feed, bobo), snapshots.event_id_at(timezone.now())
    feed.step()
    assert bobo.post(f"/matches/{match['id']}/leave").status_code < 300
    seq = ana.view(match)["seq"]
    feed.step()
    Player.signed_up("chipo").join(match)
    resumed = Tape(feed, bobo, after=before)
    feed.step()
    for each in (tape, resumed):
        assert each.told("match_changed", "left") == [True]
        assert each.told("match_changed", "seq") == [seq]


def test_a_crowd_of_one_persons_streams_opens_in_turns(feed, ana, bobo, settings, monkeypatch):
    settings.RATE_LIMITS = True
    monkeypatch.setattr(entrance, "SHARE", 1e-12)
    monkeypatch.setattr(entrance, "LONGEST_REST_SECONDS", 3600)
    tapes = [Tape(feed, player) for player in (ana, ana, ana, bobo)]
    feed.step()
    feed.step()
    assert [bool(tape.text) for tape in tapes] == [True, False, False, True]
    feed.entrance.rests_until.clear()
    feed.step()
    assert [bool(tape.text) for tape in tapes] == [True, True, False, True]


@pytest.fixture
def at_the_cap(feed, ana, settings):
    settings.RATE_LIMITS = True
    tapes = [Tape(feed, ana, slot=slots.take(ana.user)) for _ in range(slots.MAX_STREAMS)]
    feed.step()
    return tapes


def test_closing_a_stream_makes_room_for_one_more(feed, ana, bobo, at_the_cap):
    assert slots.take(bobo.user)
    feed.remove(at_the_cap[0])
    feed.step()
    assert slots.take(ana.user)
    with pytest.raises(Refusal, match="20 streams"):
        slots.take(ana.user)


def test_slots_lapse_unless_their_process_lives(feed, ana, at_the_cap):
    Slot.objects.update(until=F("until") - slots.LEASE)
    review(feed)
    with pytest.raises(Refusal):
        slots.take(ana.user)
    Slot.objects.update(until=F("until") - slots.LEASE)
    review(feeds.Feed())
    assert slots.take(ana.user)


def test_slots_that_lapsed_long_ago_are_deleted(at_the_cap):
    Slot.objects.update(until=F("until") - slots.LEASE - slots.KEPT)
    review(feeds.Feed())
    assert not Slot.objects.exists()
