"""Matches and positions for tests, made by the engine alone."""

import hashlib
import random
from dataclasses import replace
from pathlib import Path

from games.engine import game, rules
from games.engine.cards import Animal, Piles, in_order
from games.engine.replay import replay
from games.engine.settings import Settings

RECORDS = Path(__file__).parent.parent / "records"


def created(seed=0, **settings):
    """The first event of a match. Unless `first_seat` is given, seat 0 starts."""
    chosen = Settings(**settings)
    secrets = [hashlib.sha256(f"{seed}/{n}".encode()).hexdigest() for n in range(chosen.games)]
    return rules.create(chosen, secrets, lot=0)


def opening_log(seed=0, **settings):
    log = [created(seed, **settings)]
    for seat in range(log[0].settings.players):
        log += rules.join(replay(log), seat, f"entropy {seat}")
    return log


def started(seed=0, **settings):
    return replay(opening_log(seed, **settings))


def legal_moves(state):
    return game.legal_moves(state.game.hands[state.to_move], state.game.open)


def after(state, move, **options):
    return replay(rules.decide(state, state.to_move, state.turn, move, **options), state)


def random_play(state, seed=0):
    """Plays to the end of the match, giving each move's events and the state after them."""
    chance = random.Random(seed)
    while not state.is_over:
        events = rules.decide(state, state.to_move, state.turn, chance.choice(legal_moves(state)))
        state = replay(events, state)
        yield events, state


def whole_log(seed=0, **settings):
    log = opening_log(seed, **settings)
    return log + [event for events, _ in random_play(replay(log), seed) for event in events]


def finished(seed=0, **settings):
    return replay(whole_log(seed, **settings))


def cards(numbers):
    return tuple(map(Animal, numbers))


def position(hand, *, waterhole=None, row=(), deck=(1, 2, 3, 4, 5, 6, 7, 8)):
    """Seat 0 of two is to move. `waterhole` maps animals to counts. Cards need not add up."""
    state = started(variant="open_play" if row else "standard")
    table = replace(
        state.game,
        hands=(in_order(cards(hand)), state.game.hands[1]),
        open=in_order(cards(row)),
        deck=cards(deck),
        waterhole=Piles(tuple((waterhole or {}).get(animal, 0) for animal in Animal)),
    )
    return replace(state, game=table)
