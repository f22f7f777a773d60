import sys

import pytest

from accounts.ratelimit import limits
from games.analysis import services
from games.bots.hard import player
from tests.support.api import ok, play_out, refusal, start


def ask(caller, match):
    return caller.get(f"/matches/{match['id']}/analysis")


@pytest.fixture
def views(monkeypatch):
    """What the bot is shown. It answers at once: the later the move, the worse."""
    shown = []

    def appraise(view, played):
        shown.append(view)
        return view["legal_moves"][0], -view["turn"] / 10

    monkeypatch.setattr(player, "appraise", appraise)
    return shown


def finish_the_work():
    while services.sweep():
        pass


def test_there_is_none_while_the_match_runs_nor_for_a_stranger(ana, bobo, stranger):
    match = start(ana, bobo)
    assert refusal(ask(ana, match)) == (409, "match_not_finished")
    ok(ana.post(f"/matches/{match['id']}/resign"))
    assert refusal(ask(stranger, match)) == (404, "not_found")
    assert ok(ask(ana, match))["moves"] == []


def test_it_is_made_once_from_what_each_mover_saw_and_skips_a_game_cut_short(ana, bobo, views):
    match, saw = start(ana, bobo, games=2), []
    while not (view := ana.view(match))["results"]:
        mover = (ana, bobo)[view["to_move"]]
        saw.append(mover.view(match)["game"])
        mover.move(match, mover.view(match)["legal_moves"][-1])
    bobo.move(match)
    ok(ana.post(f"/matches/{match['id']}/resign"))

    assert ok(ask(ana, match), 202)["total"] == len(saw)
    services.sweep()
    assert ok(ask(bobo, match), 202)["done"] == services.MOVES_AT_A_TIME
    finish_the_work()
    analysis = ok(ask(bobo, match))
    finish_the_work()
    assert [view["game"] for view in views] == saw
    assert [move["turn"] for move in analysis["moves"]] == list(range(1, len(saw) + 1))
    assert analysis["key_turns"] == [len(saw), len(saw) - 1, len(saw) - 2]


def test_only_starting_one_counts_against_the_limit(ana, settings, monkeypatch):
    first, second = (play_out(ana.create(bots=["easy"]), ana) for _ in range(2))
    settings.RATE_LIMITS = True
    monkeypatch.setitem(limits.LIMITS, "analyses", limits.Limit(1, limits.HOUR))
    assert [ask(ana, match).status_code for match in (first, first, second)] == [202, 202, 429]


def test_one_that_fails_is_postponed(ana, monkeypatch, caplog):
    match = play_out(ana.create(bots=["easy"]), ana)
    ok(ask(ana, match), 202)
    monkeypatch.setattr(player, "appraise", lambda view, played: 1 / 0)
    assert (services.sweep(), services.sweep()) == (True, False)
    assert "is postponed" in caplog.text


def test_one_that_keeps_failing_is_dropped_until_it_is_asked_for_again(ana, clock, monkeypatch):
    match, tries = play_out(ana.create(bots=["easy"]), ana), []
    monkeypatch.setattr(player, "appraise", lambda view, played: tries.append(view) or 1 / 0)
    for asked in (1, 2):
        ok(ask(ana, match), 202)
        for _ in range(2 * services.TRIES):
            finish_the_work()
            clock.skip(minutes=10)
        assert len(tries) == asked * services.TRIES
        assert services.find(ana.user, match["id"]) is None


def test_failures_count_only_in_a_row(ana, clock, views, monkeypatch):
    match = play_out(ana.create(bots=["easy"]), ana)
    while ask(ana, match).status_code == 202:
        done = ok(ask(ana, match), 202)["done"]
        with monkeypatch.context() as broken:
            broken.setattr(player, "appraise", lambda view, played: 1 / 0)
            services.sweep()
        clock.skip(minutes=10)
        services.sweep()
        assert ask(ana, match).json()["done"] > done


def test_one_that_ends_its_worker_holds_up_no_other(ana, views, monkeypatch):
    deadly, other = (play_out(ana.create(bots=["easy"]), ana) for _ in range(2))
    ok(ask(ana, deadly), 202)
    with monkeypatch.context() as broken:
        broken.setattr(player, "appraise", lambda view, played: sys.exit())
        with pytest.raises(SystemExit):
            services.sweep()
    ok(ask(ana, other), 202)
    services.sweep()
    assert [ok(ask(ana, match), 202)["done"] > 0 for match in (deadly, other)] == [False, True]
