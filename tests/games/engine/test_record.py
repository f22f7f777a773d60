import json
from dataclasses import replace
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.engine import events, rules
from games.engine.cards import Animal
from games.engine.errors import BadRecord
from games.engine.record import write
from games.engine.record_check import Result, check
from games.engine.record_reader import read
from games.engine.replay import replay
from games.engine.settings import Settings
from tests.support.positions import RECORDS, after, created, finished, random_play, started

NAMES = [f"{variant}-{seats}p" for variant in ("standard", "open_play") for seats in (2, 3, 4)]


def sample(name="standard-2p"):
    return json.loads((RECORDS / f"{name}.json").read_bytes())


def result_of(record):
    return check(read(json.dumps(record)))


def changed(path, value):
    record = sample()
    reduce(getitem, path[:-1], record)[path[-1]] = value
    return record


@pytest.mark.parametrize("name", NAMES)
def test_an_independent_engine_gives_the_same_decks_and_scores(name):
    theirs = sample(name)
    games = theirs["games"]
    agreed = Settings(len(theirs["players"]), len(games), theirs["variant"])
    state = replay([rules.create(agreed, [g["secret"] for g in games], games[0]["first_seat"])])
    for seat, entropy in enumerate(theirs["entropy"]):
        state = replay(rules.join(state, seat, entropy), state)
    for move in (move for game in games for move in game["moves"]):
        state = after(state, events.Move(**{**move, "animal": Animal(move["animal"])}))
    assert write(state, theirs["players"]) == theirs
    assert result_of(theirs).scores == tuple(tuple(game["scores"]) for game in games)


def test_a_game_that_was_not_played_to_its_end_stays_secret():
    state = next(state for _, state in random_play(started(games=3)) if state.turn > 70)
    state = replay([events.PlayerForfeited(0, state.turn, "resigned")], state)
    record = write(replay([rules.finish(state)], state), ["ana", None])
    assert [game["secret"] for game in record["games"]] == [state.secrets[0]]
    assert not any(secret in json.dumps(record) for secret in state.secrets[1:])
    assert record["players"] == ["ana", None]
    assert record["forfeits"] == [{"seat": 0, "turn": 71, "reason": "resigned"}]
    assert result_of(record).winners == (1,)


def test_a_forfeit_in_the_first_game_leaves_a_winner_and_no_games():
    state = replay([events.PlayerForfeited(1, 1, "timed_out")], started())
    record = write(replay([rules.finish(state)], state), ["ana", "бобо"])
    assert result_of(record) == Result(scores=(), totals=(0, 0), winners=(0,))


def test_an_aborted_or_annulled_match_has_no_winners():
    aborted = replay([created(), events.MatchAborted("creator_left")])
    for state in (aborted, replace(finished(), status="annulled")):
        assert result_of(write(state, [None, None])).winners == ()


def test_a_stand_ins_move_is_marked():
    state = started()
    state = after(state, events.Move(state.game.hands[0][0], 1), auto=True)
    *_, (_, state) = random_play(state)
    record = write(state, ["ana", "бобо"])
    assert [move.get("auto") for move in record["games"][0]["moves"][:2]] == [True, None]
    assert result_of(record).totals == state.totals


MOVES = sample()["games"][0]["moves"]
RESIGNED = {"seat": 0, "turn": 9, "reason": "resigned"}


@pytest.mark.parametrize(
    ("path", "value", "line"),
    [
        (["format"], "pgn", 'format: must be "kariba-record", not "pgn"'),
        (["version"], True, "version: must be 1, not true"),
        (["variant"], "\x1b[2J", r'not "\u001b[2J"'),
        (["players"], ["ana"], "players: must be a list of 2 to 4, not a list of 1"),
        (["players", 0], 7, "players, seat 0: must be a name or null"),
        (["entropy", 1], "\ud800", "entropy, seat 1: must be text with no control character"),
        (["entropy", 1], "a\nb", "entropy, seat 1: must be text with no control character"),
        (["entropy", 1], " ", "but the secret and the entropy give"),
        (["games"], [], "games: there are none"),
        (["games", 1], {}, "game 2, scores: is missing"),
        (["games", 1, "first_seat"], 1, "game 2: first_seat is 1, but it moves on to 0"),
        (["games", 1, "secret"], "0" * 64, "game 2: the commitment is not the SHA-256"),
        (["games", 1, "secret"], "xyz", "game 2, secret: must be 64 hex digits"),
        (["games", 0, "deck"], [1] * 63, "game 1, deck: must be a list of 64, not a list of 63"),
        (["games", 0, "deck"], [1] * 64, "game 1, deck card "),
        (["games", 0, "scores"], [27, 24], "game 1: scores are [27, 24], but the moves give [24,"),
        (["games", 2, "moves", 4, "count"], 6, "game 3, move 5: illegal for seat 1. The hand has"),
        (["games", 2, "moves", 4, "count"], True, "game 3, move 5, count: must be a whole number"),
        (["games", 2, "moves", 4, "count"], 1.5, "from 1 to 8, not 1.5"),
        (["games", 2, "moves", 4, "animal"], 10**400, "game 3, move 5, animal: must be"),
        (["games", 2, "moves", 4, "from_open"], 1, "There are no open cards"),
        (["games", 0, "moves"], MOVES[:-1], f"game 1, move {len(MOVES)}: is missing"),
        (["games", 0, "moves"], MOVES * 2, f"game 1, move {len(MOVES) + 1}: the game ended"),
        (["forfeits"], [{**RESIGNED, "seat": 2}], "forfeit 1, seat: must be a whole number"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_with_its_game_and_move(path, value, line):
    with pytest.raises(BadRecord) as refusal:
        result_of(changed(path, value))
    assert line in str(refusal.value)


@pytest.mark.parametrize(
    ("second", "fault"),
    [(RESIGNED, "forfeited already"), ({**RESIGNED, "seat": 1, "turn": 8}, "its turn is before")],
)
def test_forfeits_come_in_order_and_once_for_a_seat(second, fault):
    with pytest.raises(BadRecord, match=f"forfeit 2: .*{fault}"):
        result_of({**sample("standard-3p"), "forfeits": [RESIGNED, second]})


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(st.characters()), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from([*paths_in(sample()), ("forfeits",), ("no_result",)]), any_json)
def test_any_value_anywhere_gives_the_true_scores_or_one_plain_line(path, value):
    try:
        outcome = result_of(changed(path, value))
    except BadRecord as refusal:
        outcome = str(refusal)
    if isinstance(outcome, str):
        assert outcome.isprintable()
        assert len(outcome) < 200
    else:
        assert outcome.scores == tuple(tuple(game["scores"]) for game in sample()["games"])
