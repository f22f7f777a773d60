"""The bound on a round's length, against the engine's own rules and clock."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import pytest

from games.engine import clock, game, rules
from games.engine.replay import replay
from games.engine.settings import Settings
from games.tournaments import lengths
from games.tournaments.lengths import DAY, HOUR, ROUND_SECONDS

PAUSES = [(), ("nights",), ("weekends",), ("nights", "weekends")]
ZONES = [
    ZoneInfo(name)
    for name in (
        *("Pacific/Kiritimati", "Etc/GMT+12", "Antarctica/Troll", "Europe/Sofia"),
        *("America/Los_Angeles", "Asia/Tokyo", "America/Sao_Paulo", "Asia/Kolkata"),
    )
]


def turns_in(settings, rng):
    """Plays one card a turn, from the open row while it has any, and spares a last card."""
    secrets = [f"{rng.getrandbits(256):064x}" for _ in range(settings.games)]
    state = replay([rules.create(settings, secrets, 0)])
    for seat in range(settings.players):
        state = replay(rules.join(state, seat), state)
    while not state.is_over:
        legal = game.legal_moves(state.game.hands[state.to_move], state.game.open)
        move = min(legal, key=lambda each: (each.count, -each.from_open, rng.random()))
        state = replay(rules.decide(state, state.to_move, state.turn, move), state)
    return len(state.moves)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_slowest_play_reaches_the_most_turns_and_no_more(players):
    rng, settings = random.Random(players), Settings(players=players, games=2)
    assert turns_in(settings, rng) == lengths.most_turns(settings)
    assert turns_in(replace(settings, variant="open_play"), rng) <= lengths.most_turns(settings)


def slowest_match(settings, start, rng, outage=0):
    """Each turn takes all its time, in whichever zone makes it longest, and is judged late."""
    now, reserves = start, [settings.reserve_seconds] * settings.players
    turns = lengths.most_turns(settings)
    for turn in range(turns):
        seat, is_last = turn % settings.players, turn >= turns - settings.players
        used = reserves[seat] if is_last else rng.choice((0, 0, 0, reserves[seat] // 2))
        reserves[seat] -= used
        turn_clock = clock.TurnClock(
            now, settings.turn_seconds, outage * (turn == 7), used, settings.pauses
        )
        now = max(replace(turn_clock, zone=zone).deadline for zone in rng.sample(ZONES, 4))
        now += timedelta(seconds=lengths.LATENESS)
    return (now - start).total_seconds()


@pytest.mark.parametrize("pauses", PAUSES)
@pytest.mark.parametrize("turn", [60, HOUR, 14 * HOUR + 1, 4 * DAY])
def test_no_match_outlasts_the_bound_in_any_zones(turn, pauses):
    rng = random.Random(turn)
    for players, reserve, outage in [(2, 0, 0), (3, 5 * HOUR, 3 * DAY), (4, 30 * DAY, 0)]:
        settings = Settings(players, turn_seconds=turn, reserve_seconds=reserve, pauses=pauses)
        start = datetime(2027, 3, 1, tzinfo=UTC) + timedelta(hours=rng.randrange(24 * 365))
        bound = lengths.longest_round(settings) - lengths.HANDOVER
        bound += lengths.longest_delay(settings, outage)
        took = slowest_match(settings, start, rng, outage)
        assert took <= bound
        assert pauses or took == bound


def test_the_clocks_for_a_length_keep_within_it_whatever_else_is_set():
    fitted = 0
    for seconds, players, games, pauses, rated, least in product(
        ROUND_SECONDS.values(), (2, 3, 4), (1, 3, 9), PAUSES, (False, True), (1, 60, HOUR)
    ):
        wanted = Settings(players, games, pauses=pauses, rated=rated)
        if chosen := lengths.with_clocks_for(seconds, wanted, least):
            fitted += 1
            assert lengths.longest_round(chosen) <= seconds
            assert least <= chosen.turn_seconds <= chosen.reserve_seconds <= 30 * DAY
            assert clock.has_long_turns(chosen) or not rated
    assert fitted > 300


@pytest.mark.parametrize(
    ("length", "turn", "reserve", "moves"),
    [
        ("evening", 60, 51 * 60, 22),
        ("weekend", 15 * 60, 15 * HOUR, 13),
        ("week", HOUR, 51 * HOUR, 4),
        ("fortnight", 2 * HOUR, 104 * HOUR, 2),
        ("month", 4 * HOUR, 9 * DAY, 1),
        ("three_months", 12 * HOUR, 29 * DAY, 1),
    ],
)
def test_each_length_has_a_short_turn_and_a_long_reserve(length, turn, reserve, moves):
    chosen = lengths.with_clocks_for(ROUND_SECONDS[length], Settings(), 60)
    assert (chosen.turn_seconds, chosen.reserve_seconds) == (turn, reserve)
    assert lengths.moves_a_day(chosen) == moves


def test_no_clock_fits_nine_games_into_an_evening():
    assert lengths.with_clocks_for(ROUND_SECONDS["evening"], Settings(games=9), 60) is None


@pytest.mark.parametrize(
    ("length", "rounds", "moves"), [("evening", 3, 66), ("evening", 10, 217), ("week", 3, 4)]
)
def test_short_rounds_add_up_within_a_day(length, rounds, moves):
    chosen = lengths.with_clocks_for(ROUND_SECONDS[length], Settings(), 60)
    assert lengths.moves_a_day(chosen, rounds=rounds) == moves
