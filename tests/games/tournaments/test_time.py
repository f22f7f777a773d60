"""Tournaments with time moved on: they start, and end by `ends_by`, with nobody to run them."""

from datetime import timedelta

import pytest
from django.conf import settings as site
from django.utils import timezone

from accounts.models import User
from games.clocks import vacation
from games.engine import game, rules
from games.engine.settings import Settings
from games.models import Match
from games.services import rulings
from games.services.advance import advance
from games.store import log
from games.store.verify import verify as verify_match
from games.tournaments import creation, services
from games.tournaments.verify import verify
from tests.support import tournaments as t
from tests.support.api import ok, refusal
from tests.support.clock import START, deadline_of

HOUR, DAY = 3600, 86400
PAUSED = Settings(3, 1, turn_seconds=HOUR, reserve_seconds=DAY, pauses=("nights", "weekends"))


def in_zones(players):
    zones = ["Pacific/Kiritimati", "Europe/Sofia", "America/Los_Angeles", "Asia/Kolkata"]
    for at, player in enumerate(players):
        player.time_zone = zones[at % len(zones)]
    User.objects.bulk_update(players, ["time_zone"])
    return players


def next_deadline():
    return Match.objects.filter(status="active").earliest("deadline")


@pytest.mark.parametrize(
    ("kind", "size", "options"),
    [
        ("round_robin", 3, {"round_seconds": 4 * HOUR}),
        ("swiss", 5, {"match": Settings(on_timeout="forfeit")}),
        ("swiss", 5, {"match": PAUSED}),
    ],
)
def test_one_in_which_nobody_ever_moves_ends_by_its_last_day(clock, kind, size, options):
    tournament = t.running(in_zones(t.users(size)), kind, **options)
    ends_by = tournament.ends_by
    while tournament.status == "running":
        clock.wait(seconds=(next_deadline().deadline - timezone.now()).total_seconds() + 30)
        tournament = t.swept(tournament)
    assert tournament.status == "finished"
    assert tournament.finished_at <= tournament.ends_by == ends_by
    assert verify(tournament.id) == []
    assert [line for each in tournament.matches.all() for line in verify_match(each.id)] == []


@pytest.mark.parametrize(
    ("size", "options", "share"),
    [(2, {"rounds": 2, "round_seconds": 7 * DAY}, 0.99), (3, {"rounds": 1, "match": PAUSED}, 0.3)],
)
def test_one_in_which_all_use_all_their_time_ends_by_its_last_day(clock, size, options, share):
    """Each plays one card a turn, as late after the deadline as the sweep may be, and is away."""
    players = in_zones(t.users(size))
    tournament = t.running(players, **options)
    ends_by = tournament.ends_by
    vacation.start(players[0])
    while tournament.status == "running":
        match = next_deadline()
        late = match.deadline + timedelta(seconds=2 * site.OUTAGE_SECONDS)
        clock.skip(seconds=(late - timezone.now()).total_seconds())
        with log.locked(match.id) as table:
            state = table.state
            one_card = game.legal_moves(state.game.hands[state.to_move], ())[0]
            advance(table, rules.decide(state, state.to_move, state.turn, one_card))
        if table.state.is_over:
            tournament = t.swept(tournament)
    assert (tournament.status, tournament.round) == ("finished", options["rounds"])
    assert START + share * (ends_by - START) < tournament.finished_at <= ends_by
    assert tournament.ends_by == ends_by


def test_no_vacation_gift_or_agreed_abort_stretches_or_ends_a_match(clock, ana, bobo):
    ok(ana.post("/me/vacation"))
    t.organise(ana, ana, bobo, start=True)
    ok(bobo.post("/me/vacation"))
    (row,) = ana.every("/matches")
    view = ana.view(row)
    assert (deadline_of(view), view["clock"]["stopped_for"]) == (START + timedelta(days=2), None)
    for player in (ana, bobo):
        for action in ("more-time", "abort", "code"):
            assert refusal(player.post(f"/matches/{row['id']}/{action}")) == (403, "forbidden")
    clock.wait(days=2)
    assert ana.view(row)["turn"] == 2


def test_only_an_outage_or_a_moderator_moves_the_last_day(clock):
    tournament = t.running(t.users(4))
    promised = tournament.ends_by
    clock.outage(hours=5)
    assert t.swept(tournament).ends_by == promised + timedelta(hours=5)
    for match, hours in zip(t.active(tournament), (2, 3), strict=True):
        with log.locked(match.id) as table:
            rulings.extend(table, hours * HOUR)
    assert t.swept(tournament).ends_by == promised + timedelta(hours=8)
    assert t.win_round(tournament).ends_by == promised + timedelta(hours=8)


def test_a_sweep_that_stayed_away_moves_the_last_day_too(clock):
    tournament = t.running(t.users(2), rounds=2, round_seconds=4 * HOUR)
    t.forfeit(t.active(tournament)[0], 0)
    clock.skip(days=1)
    assert t.swept(tournament).ends_by > timezone.now() + timedelta(hours=3)


def test_it_starts_by_itself_and_keeps_the_last_day_that_it_gave(clock):
    organiser, *players = t.users(3)
    made = creation.create(organiser, "Cup", "swiss", starts_at=START + timedelta(days=2))
    for player in players:
        services.join(player, made.id, made.join_code)
    clock.skip(days=2, seconds=-1)
    assert t.swept(made).status == "open"
    clock.skip(seconds=30)
    started = t.swept(made)
    assert (started.status, started.ends_by, len(t.active(made))) == ("running", made.ends_by, 1)


def test_it_is_cancelled_if_it_cannot_fill_a_table_or_is_never_started(clock):
    players, at = t.users(2), START + timedelta(days=1)
    short = creation.create(
        players[0], "Cup", "swiss", starts_at=at, match=Settings(3), repeat=True
    )
    forgotten = creation.create(players[0], "Cup", "swiss")
    for player in players:
        services.join(player, short.id, short.join_code)
    clock.skip(days=1)
    assert (t.swept(short).cancel_reason, t.swept(forgotten).status) == ("too_few_players", "open")
    clock.skip(days=89)
    assert t.swept(forgotten).cancel_reason == "abandoned"
    assert players[0].organised.count() == 2  # and no next season


def test_whoever_times_out_without_a_move_is_not_paired_again(clock):
    tournament = t.running(t.users(4), match=Settings(on_timeout="forfeit"))
    idle, tried = t.active(tournament)
    t.move(tried)
    t.move(tried)
    clock.wait(days=2)
    tournament = t.swept(tournament)
    no_show, late = (match.seats.all()[0].user for match in (idle, tried))
    statuses = dict(tournament.entries.values_list("user", "status"))
    assert (statuses[no_show.id], statuses[late.id]) == ("absent", "playing")
    assert sorted(len(each.players) for each in tournament.pairings.filter(round=2)) == [1, 2]
    assert no_show.seats.count() == 1
