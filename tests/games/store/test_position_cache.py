import pytest
from django.db import transaction

from games.engine import payloads
from games.store import log, position_cache
from tests.support.api import start


def test_only_new_events_are_replayed(ana, bobo, monkeypatch):
    match = start(ana, bobo)
    for mover in (ana, bobo) * 5:
        mover.move(match)
    decoded, decode = [], payloads.decode
    monkeypatch.setattr(payloads, "decode", lambda *row: decoded.append(row) or decode(*row))
    remembered = log.load(match["id"]).position
    assert len(decoded) <= 2
    position_cache.forget_all()
    assert log.load(match["id"]).position == remembered


@pytest.mark.parametrize("replaced", [False, True])
def test_a_move_that_was_rolled_back_is_not_remembered(ana, bobo, replaced):
    match = start(ana, bobo)
    first, *_, last = match["legal_moves"]
    with transaction.atomic():
        ana.move(match, first)
        undone = log.load(match["id"])
        transaction.set_rollback(True)
    if replaced:
        ana.move(match, last)
        position_cache.remember(undone.match, undone.position)  # as in another process
    moves = log.load(match["id"]).state.moves
    expected = [(last["animal"], last["count"])] if replaced else []
    assert [(move.animal, move.count) for move in moves] == expected


def test_a_position_from_before_a_restore_is_not_built_on(ana, bobo):
    """A process may next read the match only after the new play has gone past what it knew."""
    match = start(ana, bobo)
    first, *_, last = match["legal_moves"]
    with transaction.atomic():
        ana.move(match, first)
        bobo.move(match)
        undone = log.load(match["id"])
        transaction.set_rollback(True)
    ana.move(match, last)
    for mover in (bobo, ana, bobo):
        mover.move(match)
    position_cache.remember(undone.match, undone.position)
    table = log.load(match["id"])
    assert table.position == log.replayed(table.match)
