"""A round is paired exactly once, whatever dies or races, and costs the rest of the site little."""

import io
import os
import subprocess
import sys
from collections import Counter
from functools import partial
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection

from games.models import Match
from games.notifications.models import Notification
from games.services import creation as match_creation
from games.services import rulings
from games.store import log
from games.tournaments import creation, notices, pairing, results, rounds, services, sweep
from games.tournaments.models import Entry, Pairing, Tournament
from games.tournaments.verify import verify
from tests.support import tournaments as t
from tests.support.api import start
from tests.support.queries import statements
from tests.support.server import ROOT, race

NO_HURRY = float("inf")


def dies_once(monkeypatch, module, name, after=0, error=OperationalError):
    real, calls = getattr(module, name), []

    def dying(*args, **kwargs):
        calls.append(real(*args, **kwargs))
        if len(calls) == after + 1:
            raise error("It died.")
        return calls[-1]

    monkeypatch.setattr(module, name, dying)


def end_round(tournament):
    for match in t.active(tournament):
        t.forfeit(match, 1)


@pytest.mark.parametrize(
    ("module", "name", "after"),
    [
        (sweep, "_note_time_given", 0),
        (sweep, "_take_news", 0),
        (pairing, "swiss", 0),
        (notices, "tell", 0),
        (rounds, "follow_round", 0),
        (match_creation, "create_paired", 0),
        (match_creation, "create_paired", 1),
    ],
)
def test_the_next_sweep_finishes_what_a_crash_left(db, monkeypatch, module, name, after):
    tournament = t.running(t.users(4))
    end_round(tournament)
    dies_once(monkeypatch, module, name, after)
    with pytest.raises(OperationalError):
        t.swept(tournament)
    assert t.swept(tournament).round == 2
    assert Counter(Match.objects.values_list("round", flat=True)) == {1: 2, 2: 2}
    assert Notification.objects.filter(type="tournament_round").count() == 4
    assert verify(tournament.id) == []


def test_the_sweep_does_what_a_request_had_no_time_for(db, monkeypatch):
    monkeypatch.setattr(services, "REQUEST_SECONDS", 0)
    players = t.users(4)
    made = creation.create(players[0], "Cup", "round_robin", visibility="public")
    for player in players:
        services.join(player, made.id)
    services.start(players[0], made.id)
    assert not Match.objects.exists()
    t.swept(made)
    services.leave(players[1], made.id)
    assert len(t.active(made)) == 5
    assert len(t.active(t.swept(made))) == 3
    services.cancel(players[0], made.id)
    assert t.active(t.swept(made)) == []


def test_someone_who_leaves_between_pairing_and_seating_leaves_a_bye(db, monkeypatch):
    monkeypatch.setattr(services, "REQUEST_SECONDS", 0)
    stays, leaves = players = t.users(2)
    made = creation.create(stays, "Cup", "swiss", visibility="public")
    for player in players:
        services.join(player, made.id)
    services.start(stays, made.id)
    services.leave(leaves, made.id)
    assert (t.swept(made).status, verify(made.id)) == ("finished", [])
    assert t.table_of(made) == {stays.username: 1, leaves.username: 0}


def test_a_pairing_that_another_worker_overtook_is_dropped(db):
    tournament = t.running(t.users(4))
    end_round(tournament)
    as_both_read_it = sweep._take_news(tournament.id)
    rounds.follow_round(as_both_read_it)
    rounds.follow_round(as_both_read_it)
    assert Counter(Pairing.objects.values_list("round", flat=True)) == {1: 2, 2: 2}


def test_one_that_fails_holds_up_no_other_and_is_tried_again(clock, monkeypatch, caplog):
    both = [t.running(t.users(2, name)) for name in "ab"]
    for tournament in both:
        end_round(tournament)
    dies_once(monkeypatch, pairing, "swiss", error=ValueError)
    assert sorted(t.swept(each).round for each in both) == [1, 2]
    assert "is postponed" in caplog.text
    clock.skip(minutes=1)
    assert [t.swept(each).round for each in both] == [2, 2]


def test_a_small_ones_round_waits_for_one_share_of_the_large_ones(db, monkeypatch):
    small, players, started = t.running(t.users(2, "few")), t.users(5), []
    monkeypatch.setattr(services, "REQUEST_SECONDS", 0)
    monkeypatch.setattr(rounds, "MATCHES_AT_ONCE", 2)
    for _ in range(3):
        large = creation.create(players[0], "Cup", "round_robin")
        Entry.objects.bulk_create(Entry(tournament=large, user=each) for each in players)
        services.start(players[0], large.id)
    create_paired = match_creation.create_paired

    def noting(*args, **kwargs):
        started.append(kwargs["tournament_id"])
        if len(started) == 7:  # each large one has had a turn, and has most of its matches left
            end_round(small)
        return create_paired(*args, **kwargs)

    monkeypatch.setattr(match_creation, "create_paired", noting)
    half_a_share_for_a_match = SimpleNamespace(
        monotonic=lambda: len(started) * sweep.SHARE_SECONDS / 2, sleep=lambda seconds: None
    )
    for module in (sweep, rounds):
        monkeypatch.setattr(module, "time", half_a_share_for_a_match)
    t.swept(small)
    assert len(set(started[:6])) == 3
    assert (started.index(small.id), len(started)) == (8, 31)


def test_matches_that_start_together_share_one_reading_of_their_players(db):
    tournament = t.running(t.users(20))
    end_round(tournament)
    rounds.follow_round(sweep._take_news(tournament.id))
    with statements() as made:
        rounds.start_matches(tournament.id, NO_HURRY)
    assert len(t.active(tournament)) == 10
    assert sum("tournaments_entry" in str(each) for each in made) == 1


def test_kept_standings_follow_results_and_an_earlier_rounds_annulment(db, monkeypatch):
    monkeypatch.setattr(results, "KEPT_FROM", 0)
    tournament, seen = t.win_round(t.running(t.users(5))), []

    def check():
        seen.append(results.current_table(tournament))
        assert seen[-1] == results.table(tournament)
        with statements() as made:
            assert results.current_table(tournament) == seen[-1]
        assert len(made) == 1

    check()
    t.forfeit(t.active(tournament)[0], 0)
    check()
    with log.locked(tournament.matches.filter(round=1).first().id) as table:
        rulings.annul(table)
    check()
    assert seen[0] != seen[1] != seen[2]


@pytest.mark.django_db(transaction=True)
def test_the_last_two_matches_finishing_together_give_one_next_round():
    """Each of two workers ends one match, and then tends the tournament until it has no work."""

    def finish(match):
        try:
            t.forfeit(match, 1)
            while match.tournament_id in sweep._due_ids():
                assert sweep.tend(match.tournament_id, NO_HURRY)
        finally:
            connection.close()

    # SQLite has one writer at a time, and so far fewer ways to interleave.
    races, players = 200 if connection.vendor == "postgresql" else 5, t.users(4)
    while races:
        tournament = t.running(players, rounds=10)
        for before in range(1, min(races, 9) + 1):
            race([partial(finish, match) for match in t.active(tournament)])
            tournament.refresh_from_db()
            assert tournament.round == before + 1
            assert [match.round for match in t.active(tournament)] == [before + 1] * 2
            races -= 1
        assert tournament.matches.count() == tournament.pairings.count() == 2 * tournament.round
        told = Notification.objects.filter(tournament=tournament, type="tournament_round")
        assert told.count() == 4 * (tournament.round - 1)
        assert verify(tournament.id) == []
        services.cancel(players[0], tournament.id)  # or its organiser would reach their limit


def test_an_idle_sweep_is_one_query(db, django_assert_num_queries):
    t.running(t.users(2))
    with django_assert_num_queries(1):
        assert sweep.sweep() is False


def test_a_move_in_a_tournament_takes_the_queries_of_any_other(ana, bobo, no_rate_limits):
    def queries(match):
        mover = ana if ana.view(match)["legal_moves"] else bobo
        move = mover.view(match)["legal_moves"][0]
        with statements() as made:
            mover.move(match, move)
        return len(made)

    t.organise(ana, ana, bobo, start=True)
    (paired,) = ana.every("/matches")
    assert queries(paired) == queries(start(ana, bobo)) > 0


def test_the_matching_library_is_loaded_only_to_pair_a_later_round():
    script = """if True:
        import sys, django
        django.setup()
        import games.tasks, kariba_site.urls
        from games.tournaments.pairing import swiss
        first = swiss({0: 0, 1: 0}, 2)
        before = "rustworkx" in sys.modules
        print(before, swiss({0: 0, 1: 12}, 2, first), "rustworkx" in sys.modules)
    """
    env = {**os.environ, "DJANGO_SETTINGS_MODULE": "tests.settings", "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=ROOT,
        env=env,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == "False [(1, 0)] True\n"


def verified(*flags):
    out = io.StringIO()
    try:
        call_command("verify", *flags, stdout=out)
    except CommandError as error:
        return f"{out.getvalue()}failed: {error}"
    return out.getvalue()


def test_verify_recounts_the_final_ranks_and_repairs_them(db):
    tournament = t.win_round(t.running(t.users(2), rounds=1))
    assert verified().endswith("Tournaments: 1 checked, 0 differ from their matches, 0 broken.\n")
    Entry.objects.filter(rank=2).update(rank=1)
    assert "has rank 1, but the matches give 2\nfailed: " in verified()
    assert "1 repaired" in verified("--repair")
    with log.locked(tournament.matches.get().id) as table:
        rulings.annul(table)
    assert "failed" not in verified()  # the sweep has been called
    t.swept(tournament)
    assert "failed" not in verified()
    assert list(Entry.objects.values_list("rank", "points")) == [(1, 0)] * 2


def test_verify_finds_a_round_that_nothing_would_follow(db):
    tournament = t.running(t.users(2))
    end_round(tournament)
    Match.objects.update(has_news=False)
    assert "round 1 needs the sweep, but nothing calls for it\nfailed" in verified()
    verified("--repair")
    assert t.swept(tournament).round == 2


@pytest.mark.parametrize(
    ("damage", "found"),
    [
        (lambda: Pairing.objects.update(players=[0, 1]), "is seated twice in round 1"),
        (lambda: Pairing.objects.filter(number=0).delete(), "was never paired"),
        (lambda: Pairing.objects.update(match=None), "has no match"),
        (lambda: Tournament.objects.update(round=2), "has pairings for rounds [1]"),
        (lambda: Tournament.objects.update(status="finished"), "is still being played"),
        (lambda: Pairing.objects.filter(number=0).update(players=[1, 0]), "has other players"),
    ],
)
def test_verify_finds_pairings_that_contradict_the_matches(db, damage, found):
    t.running(t.users(4))
    damage()
    assert found in (said := verified("--repair"))
    assert said.endswith("0 repaired, 1 broken.")
