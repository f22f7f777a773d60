"""Teaching the judge by self-play, with TD(λ) and Adam."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from games.bots.hard import judge, tables
from games.bots.hard.judge import Judge
from games.bots.hard.tables import Array
from games.engine.cards import ALL_CARDS
from games.engine.settings import MAX_PLAYERS

WIDTHS = (judge.INPUTS, 160, 48, MAX_PLAYERS)
LAMBDA = 0.5
EXPLORATION = 0.12  # noise on a move's worth, in cards
BATCH = 512
FIRST_RATE, LAST_RATE = 1.5e-3, 2e-5

# The games of one round, by seats and by whether cards lie open. Most people play the first kind.
ROUND = {
    (2, False): 560,
    (3, False): 80,
    (4, False): 160,
    (2, True): 80,
    (3, True): 40,
    (4, True): 40,
}
GAMES_A_ROUND = sum(ROUND.values())


def train(rounds: int, seed: int) -> Iterator[Judge]:
    """Yields the judge after each round."""
    chance = np.random.default_rng(seed)
    learner = Judge(
        [chance.normal(0, size[0] ** -0.5, size).astype(np.float32) for size in pairwise(WIDTHS)],
        [np.zeros(width, np.float32) for width in WIDTHS[1:]],
    )
    adam = Adam([*learner.weights, *learner.biases])
    for rate in np.linspace(FIRST_RATE, LAST_RATE, rounds):
        played = [_self_play(learner, *kind, games, chance) for kind, games in ROUND.items()]
        rows, targets = (np.concatenate(part) for part in zip(*played, strict=True))
        for batch in np.array_split(chance.permutation(len(rows)), len(rows) // BATCH):
            adam.step(_gradients(learner, rows[batch], targets[batch]), float(rate))
        yield learner


def _self_play(
    learner: Judge, players: int, open_play: bool, games: int, chance: np.random.Generator
) -> tuple[Array, Array]:
    """Each position that was chosen, and what the judge should have said of it."""
    decks = chance.permuted(np.tile(np.array(ALL_CARDS, np.int8) - 1, (games, 1)), axis=1)
    playing, turns = tables.deal(decks, players, open_play), []
    while len((moves := playing.legal_moves()).table):
        rows = judge.facts(playing, moves)
        outlook = learner.outlook(rows, players)
        noise = chance.gumbel(0, EXPLORATION, len(rows))
        chosen = tables.best(moves, judge.worth(moves, outlook) + noise)
        playing.play(moves.pick(chosen))
        turns.append((moves.table[chosen], rows[chosen], outlook[chosen], _leads(playing.scores)))

    # A seat learns from its own next turn only: the others' judgements do not know its hand.
    ahead, targets = [_leads(playing.scores) for _ in range(players)], []
    for turn, (table, _, outlook, leads) in reversed(list(enumerate(turns))):
        seat = turn % players
        target = np.roll(ahead[seat][table] - leads[table], -seat, axis=1)
        blend = LAMBDA * target + (1 - LAMBDA) * outlook
        ahead[seat][table] = leads[table] + np.roll(blend, seat, axis=1)
        targets.append(np.pad(target, ((0, 0), (0, MAX_PLAYERS - players))))
    return np.concatenate([turn[1] for turn in turns]), np.concatenate(targets[::-1])


def _leads(scores: Array) -> Array:
    leads: Array = (scores - scores.mean(axis=1, keepdims=True)).astype(np.float32)
    return leads


def _gradients(learner: Judge, rows: Array, targets: Array) -> list[Array]:
    """The gradients of the mean squared error, by backpropagation."""
    *held, outputs = learner.layers(rows)
    error = (outputs - targets) / len(rows)
    of_weights, of_biases = [], []
    for depth in reversed(range(len(held))):
        of_weights.append(held[depth].T @ error)
        of_biases.append(error.sum(axis=0))
        if depth:
            error = (error @ learner.weights[depth].T) * (held[depth] > 0)
    return [*of_weights[::-1], *of_biases[::-1]]


class Adam:
    """Kingma and Ba's optimiser. A library for it would be a hundred times the size of Kariba."""

    def __init__(self, parameters: list[Array]) -> None:
        self.parameters = parameters
        self.means = [np.zeros_like(each) for each in parameters]
        self.squares = [np.zeros_like(each) for each in parameters]
        self.steps = 0

    def step(self, gradients: list[Array], rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for index, gradient in enumerate(gradients):
            # The small terms keep a dead unit's averages from decaying into slow, denormal floats.
            self.means[index] += 0.1 * (gradient + 1e-20 - self.means[index])
            self.squares[index] += 0.001 * (gradient * gradient + 1e-20 - self.squares[index])
            self.parameters[index] -= (
                rate * self.means[index] / (np.sqrt(self.squares[index]) + 1e-8)
            )
