"""How long a round can last on given clocks, and the clocks for a given length. All pure.

The bound holds since a match has a most turns, each turn a most time, and nothing in a tournament
adds to either: a tie stays a tie, a stand-in moves at once, and there is no vacation or gift.
"""

import math
from dataclasses import replace

from games.engine.cards import ALL_CARDS
from games.engine.settings import (
    DAY_SECONDS,
    LONG_TURN_SECONDS,
    LONG_WITH_RESERVE_SECONDS,
    MAX_RESERVE_SECONDS,
    Settings,
)

MINUTE, HOUR, DAY = 60, 3600, DAY_SECONDS

ROUND_SECONDS = {
    "evening": 4 * HOUR,
    "weekend": 2 * DAY,
    "week": 7 * DAY,
    "fortnight": 14 * DAY,
    "month": 30 * DAY,
    "three_months": 90 * DAY,
}
SHORTEST_ROUND, LONGEST_ROUND = min(ROUND_SECONDS.values()), max(ROUND_SECONDS.values())

LATENESS = MINUTE  # by which the sweep may overstep each deadline
HANDOVER = 10 * MINUTE  # to pair a round, and start its matches
NIGHT, DAYTIME = 11 * HOUR, 14 * HOUR  # the night has an hour more when clocks go back
# From Saturday's start at UTC+14 to Sunday's end at UTC-12, someone's clock may stand still.
WEEKEND = 74 * HOUR
WORKING_WEEK = 7 * DAY - WEEKEND

USUAL_TURNS = 44  # in a game
TURNS_SHARE = 0.4  # of a round. The reserves get the rest.
ROUND_TURNS = (
    *(MINUTE * each for each in (1, 2, 5, 10, 15, 30)),
    *(HOUR * each for each in (1, 2, 4, 8, 12)),
)


def most_turns(settings: Settings) -> int:
    """Each turn plays a card or more, and when a game ends every other seat still holds one."""
    return settings.games * (len(ALL_CARDS) - (settings.players - 1))


def longest_round(settings: Settings, lateness: int = LATENESS) -> int:
    """The most seconds from one round's end to the next one's, whatever the players' zones."""
    turns = most_turns(settings)
    running = turns * (settings.turn_seconds + lateness)
    running += settings.players * settings.reserve_seconds
    nights = turns * NIGHT if "nights" in settings.pauses else 0  # each turn may begin with one
    seconds = _with_weekends(settings, _with_nights(settings, running) + nights)
    return HANDOVER + math.ceil(seconds) + (WEEKEND if "weekends" in settings.pauses else 0)


def longest_delay(settings: Settings, seconds: float) -> int:
    """The most by which so many seconds of outage, or of a moderator's gift, put off the end."""
    return math.ceil(_with_weekends(settings, _with_nights(settings, seconds)))


def with_clocks_for(
    round_seconds: int, settings: Settings, least_turn: int, lateness: int = LATENESS
) -> Settings | None:
    """`settings` with a short turn and the longest reserve that keep a round within its length.

    None if no clock does, as for nine games in an evening.
    """
    bare = replace(settings, turn_seconds=0, reserve_seconds=0)
    per_second = _with_weekends(settings, _with_nights(settings, 1))
    spare = int((round_seconds - longest_round(bare, lateness) - 1) / per_second)
    turns = most_turns(settings)
    fitting = [each for each in ROUND_TURNS if each * turns <= spare * TURNS_SHARE]
    turn = max(least_turn, LONG_WITH_RESERVE_SECONDS if settings.rated else MINUTE, *fitting)
    reserve = min((spare - turn * turns) // settings.players, MAX_RESERVE_SECONDS)
    reserve -= reserve % (DAY if reserve >= 7 * DAY else HOUR if reserve >= 6 * HOUR else MINUTE)
    if reserve < turn or (settings.rated and turn + reserve < LONG_TURN_SECONDS):
        return None
    return replace(settings, turn_seconds=turn, reserve_seconds=reserve)


def moves_a_day(settings: Settings, matches: int = 1, rounds: int = 1) -> int:
    """About how many moves a day a player makes to stay in time in so many `matches` at once.

    Short `rounds` follow one another within a day. If all fit in one, it is all their moves.
    """
    own_turns = settings.games * USUAL_TURNS / settings.players
    running = settings.players * (own_turns * settings.turn_seconds + settings.reserve_seconds)
    return math.ceil(matches * own_turns / max(1 / rounds, running / DAY))


def _with_nights(settings: Settings, seconds: float) -> float:
    return seconds * (1 + NIGHT / DAYTIME) if "nights" in settings.pauses else seconds


def _with_weekends(settings: Settings, seconds: float) -> float:
    return seconds * (1 + WEEKEND / WORKING_WEEK) if "weekends" in settings.pauses else seconds
