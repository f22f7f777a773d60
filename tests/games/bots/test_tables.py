"""The bot's fast copy of the rules is held to the engine."""

import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from games.bots.hard import knowledge, tables
from games.engine import game, rules, view
from games.engine.replay import replay
from tests.games.bots.positions import dealt


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 4), st.sampled_from(["standard", "open_play"]), st.integers(0, 10**6))
def test_several_games_at_once_go_just_as_the_engine_plays_them(players, variant, seed):
    chance = random.Random(seed)
    states = [dealt(seed + number, players=players, variant=variant) for number in range(3)]
    decks = np.array([rules.next_game(state).deck[::-1] for state in states], np.int8) - 1
    fast = tables.deal(decks, players, variant == "open_play")
    while not all(state.is_over for state in states):
        moves, chosen = fast.legal_moves(), []
        for number, state in enumerate(states):
            here = np.flatnonzero(moves.table == number)
            offered = {
                _as_tuple(each) for each in view.state_view(state, state.to_move)["legal_moves"]
            }
            found = moves.pick(here)
            assert {*zip(found.plays(), found.chased.tolist(), strict=True)} == offered
            if len(here):
                chosen.append(chance.choice(here))
                animal, from_hand, from_open = moves.plays()[chosen[-1]]
                move = game.Move(game.Animal(animal + 1), from_hand + from_open, from_open)
                states[number] = replay(rules.decide(state, state.to_move, state.turn, move), state)
        fast.play(moves.pick(np.array(chosen)))
        for number, state in enumerate(states):
            assert _table(fast, number) == _game(state)


def _as_tuple(move):
    play = (move["animal"] - 1, move["count"] - move["from_open"], move["from_open"])
    return play, move["captures"]["count"] if move["captures"] else 0


def _table(fast, number):
    parts = (
        fast.hands,
        fast.open,
        fast.waterhole,
        fast.gone,
        fast.scores,
        fast.deck_count,
        fast.over,
    )
    return [part[number].tolist() for part in parts]


def _game(state):
    now = state.game
    hands = [knowledge.counts(hand).tolist() for hand in now.hands]
    piles = (knowledge.counts(now.open).tolist(), now.waterhole.counts, now.gone.counts, now.scores)
    return [hands, *map(list, piles), len(now.deck), state.is_over]
