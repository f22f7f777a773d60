from django.db import connection

from games.bots import levels
from games.services import bot_moves
from games.store.verify import verify
from tests.support.api import ok


def test_hard_moves_in_the_worker_and_not_in_the_request(ana):
    match = ana.create(players=3, bots=["hard", "easy"], first_seat=0)
    assert ana.move(match)["to_move"] == 1
    assert bot_moves.sweep()
    assert (ana.view(match)["turn"], bot_moves.sweep()) == (4, False)
    assert verify(match["id"]) == []


def test_it_thinks_with_no_lock_and_drops_a_move_that_came_too_late(ana, monkeypatch):
    match, depth = ana.create(bots=["hard"], first_seat=1), len(connection.atomic_blocks)

    def think(view, chance):
        assert (len(connection.atomic_blocks), view["you"]) == (depth, 1)
        ok(ana.post(f"/matches/{match['id']}/resign"))
        return view["legal_moves"][0]

    monkeypatch.setitem(levels.LEVELS, "hard", think)
    bot_moves.take_turn(match["id"])
    assert ana.events(match)[-1]["type"] == "match_finished"


def test_a_bot_whose_worker_is_away_gets_a_plain_move_and_never_forfeits(clock, ana):
    match = ana.create(bots=["hard"], first_seat=1, on_timeout="forfeit")
    clock.wait(days=2)
    view = ana.view(match)
    assert (view["to_move"], view["seats"][1]["misses"]) == (0, 0)
