import random

from games.bots import levels
from games.engine import rules, view
from games.engine.replay import replay
from games.engine.settings import Settings


def dealt(seed, **options):
    settings, chance = Settings(**options), random.Random(seed)
    secrets = [chance.randbytes(32).hex() for _ in range(settings.games)]
    state = replay([rules.create(settings, secrets, lot=0)])
    for seat in range(settings.players):
        state = replay(rules.join(state, seat), state)
    return state


def seen(state):
    return view.state_view(state, state.to_move)


def after(state, move):
    return replay(rules.decide(state, state.to_move, state.turn, view.move_from(move)), state)


def along_a_game(seed, **options):
    """Each position of a game between `normal` bots."""
    state, chance = dealt(seed, **options), random.Random(seed)
    while not state.is_over:
        yield state
        state = after(state, levels.normal(seen(state), chance))
