"""In each of the workers' queues, another player's job goes ahead of a neighbour's backlog."""

import pytest
from django.utils import timezone

from accounts.lib import fairness
from accounts.models import User
from games.analysis import services as analysis
from games.analysis.models import Analysis
from games.clocks import sweep as clocks
from games.clocks import timeouts, vacation
from games.services import bot_moves, rulings
from games.store import index
from kariba_site.moderation import sanctions, suspensions
from kariba_site.users import erasure
from tests.support.api import start


@pytest.fixture
def calls(monkeypatch):
    """Spies on a function: `calls(module, name, what)` lists `what` of each call's arguments."""
    monkeypatch.setattr(fairness, "SHARE_SECONDS", -1)  # one step is a whole share

    def spy(module, name, what):
        real, seen = getattr(module, name), []

        def noted(*arguments, **options):
            seen.append(str(what(*arguments)))
            return real(*arguments, **options)

        monkeypatch.setattr(module, name, noted)
        return seen

    return spy


def test_timeouts(clock, calls, monkeypatch, ana, bobo):
    monkeypatch.setattr(clocks, "BATCH", 3)
    for _ in range(4):
        start(bobo, ana, turn_seconds=60)
    hers = start(ana, bobo, turn_seconds=90)
    order = calls(timeouts, "time_out", lambda match_id, _as_of: match_id)
    clock.wait(seconds=90)
    assert order.index(hers["id"]) == 1


def test_bots_moves(calls, monkeypatch, ana, bobo):
    monkeypatch.setattr(bot_moves, "BATCH", 3)
    monkeypatch.setattr(bot_moves, "RUN_SECONDS", -1)  # one move in each sweep
    monkeypatch.setattr(bot_moves, "take_turn", lambda match_id: None)
    for _ in range(4):
        bobo.create(bots=["hard"], first_seat=1)
    order = calls(bot_moves, "take_turn", lambda match_id: match_id)
    bot_moves.sweep()
    hers = ana.create(bots=["hard"], first_seat=1)
    bot_moves.sweep()
    assert order[1:] == [hers["id"]]


def test_analyses(calls, monkeypatch, ana, bobo, stranger):
    def ask(match):
        return Analysis.objects.create(match_id=match["id"], total=9, due_at=timezone.now())

    monkeypatch.setattr(analysis, "_judge_next_moves", lambda _: {"due_at": timezone.now()})
    order = calls(analysis, "_judge_next_moves", lambda each: each.match_id)
    ask(bobo.create(bots=["easy"])), ask(start(stranger, bobo)), ask(bobo.create(bots=["easy"]))
    analysis.sweep()
    hers = ask(ana.create(bots=["easy"]))
    analysis.sweep()
    assert order[1:] == [str(hers.match_id)]


def test_vacations(clock, calls, monkeypatch, ana, bobo):
    for _ in range(3):
        bobo.create()
    hers = ana.create()
    with monkeypatch.context() as patch:
        patch.setattr(vacation, "visit_matches", lambda user: None)
        vacation.start(bobo.user), vacation.start(ana.user)
    order = calls(index, "touch", lambda match: match.id)
    clocks.sweep()
    assert (len(order), hers["id"] in order[:2]) == (4, True)


def test_suspensions(calls, monkeypatch, ana, bobo):
    monkeypatch.setattr(suspensions, "SMALL_JOB", 0)
    for _ in range(3):
        bobo.create()
    hers, by = ana.create(), User.objects.create_superuser("operator")
    for player in (bobo, ana):
        sanctions.give(by, player.user, "ban", "Spam.")
    order = calls(index, "touch", lambda match: match.id)
    sanctions.sweep()
    assert (len(order), hers["id"] in order[:2]) == (4, True)


def test_erasures(calls, monkeypatch, ana, bobo):
    monkeypatch.setattr(erasure, "SHARE_SECONDS", -1)
    monkeypatch.setattr(erasure, "TIME_LIMIT_SECONDS", -1)
    for player in (bobo, bobo, ana, ana):
        player.create()
    erasure.close(bobo.user), erasure.close(ana.user)
    order = calls(rulings, "remove", lambda _table, user: user.id)
    assert erasure.sweep()
    assert sorted(order) == sorted(str(each.user.id) for each in (ana, bobo))
