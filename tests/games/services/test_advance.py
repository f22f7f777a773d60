from collections import Counter

import pytest

from games.engine import replay
from games.services import advance, rulings
from games.store import log
from tests.support.api import ok, play_out, start


@pytest.mark.parametrize("bots", [0, 2])
def test_each_new_event_is_replayed_once(ana, bobo, monkeypatch, bots):
    match = ana.create(players=3, bots=["easy"] * 2, first_seat=0) if bots else start(ana, bobo)
    applied, apply = Counter(), replay.apply
    monkeypatch.setattr(
        replay, "apply", lambda state, event: applied.update([event.turn]) or apply(state, event)
    )
    ana.move(match)
    assert applied == dict.fromkeys(range(1, bots + 2), 1)


def test_each_way_to_end_takes_the_same_step_once_the_index_is_written(ana, bobo, monkeypatch):
    ended = []

    def note(table):
        ended.append((table.state.status, table.match.seats.filter(rank__isnull=False).count()))

    monkeypatch.setattr(advance, "_match_ended", note)
    play_out(match := start(ana, bobo), ana, bobo)
    with log.locked(match["id"]) as table:
        rulings.annul(table)
    ok(ana.post(f"/matches/{ana.create()['id']}/leave"))
    assert ended == [("finished", 2), ("annulled", 0), ("aborted", 0)]
